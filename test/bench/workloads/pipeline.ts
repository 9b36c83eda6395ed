// Kafka in, a row updated, Kafka out: from the first send until the last output is on its topic.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, unique, waitFor } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { chunksOf, createRows, Ledger, type Plan, ROWS_UPDATED_ONCE } from '../work.js';
import { nameOf, perSecond } from './queues.js';

const unit = 'messages/s';
const KEYS = 1000;
/** Stock Nest never gets past a message that fails, so with faults it is given a fixed time. */
const CUT_OFF_MS = 10_000;

interface Setup {
  faults?: Plan['faults'];
  messages?: number;
  partitions?: number;
  env?: object;
  [setting: string]: unknown;
}

export async function forward(
  lab: Lab,
  script: string,
  { faults, messages = 20_000, env, ...settings }: Setup,
  openDatabase = () => lab.database(),
) {
  const plan = { to: lab.scaled(messages, KEYS), groups: KEYS, faults };
  const name = unique();
  const [input, output] = [`${name}-in`, `${name}-out`];
  await lab.topics.create([input, output], [], settings.partitions);
  const database = await openDatabase();
  await database.query(createRows(plan.to));
  const variables = { DATABASE_URL: database.url, ...env };
  const service = await lab.launch(script, { ...settings, name, input, output }, variables);
  await service.start();
  await waitFor('the consumer', () => lab.topics.isConsuming(name, input), 100);

  const chunks = [...chunksOf(plan)];
  const healthy = chunks.flat().filter(({ fault }) => !fault).length;
  const sends = chunks.map((jobs) =>
    jobs.map((job) => ({ key: job.group, value: JSON.stringify(job) })),
  );
  const isCutOff = script === 'stock-nest' && faults !== undefined;

  const startedAt = performance.now();
  for (const chunk of sends) await lab.topics.send(input, chunk);
  let endedAt = 0;
  if (isCutOff) {
    await sleep(startedAt + lab.scaled(CUT_OFF_MS, 3000) - performance.now());
    endedAt = performance.now();
  } else {
    await waitFor('the handlers', async () => (await service.count()) >= healthy);
    await waitFor('the output', async () => (await lab.topics.size(output)) >= healthy);
    endedAt = performance.now();
  }
  await service.stop();

  // Both send at least once, so it is the first occurrences that must be in order.
  const ledger = new Ledger();
  for (const job of await lab.topics.read(output)) if (!ledger.has(job)) ledger.record(job);
  assert.ifError(ledger.problem);
  if (!isCutOff) {
    assert.equal(ledger.count, healthy, 'Messages published');
    assert.equal(await database.value(ROWS_UPDATED_ONCE), healthy, 'Rows updated once');
  }
  return perSecond(ledger.count, startedAt, endedAt);
}

const waybill = (setup: Setup = {}, name = 'waybill'): Entrant => ({
  name,
  run: (lab) => forward(lab, 'waybill', { handler: 'forward', ...setup }),
});

const stockNest = (concurrency: number, setup: Setup = {}, name = 'stock Nest'): Entrant => ({
  name: nameOf(name, { concurrency }),
  peer: true,
  run: (lab) => forward(lab, 'stock-nest', { concurrency, ...setup }),
});

const stock = [stockNest(20), stockNest(100)];
const equal = [20, 100].map((it) => stockNest(it, { withOutbox: true }, 'Nest with an outbox'));
const single = waybill({}, 'waybill without faults');
const batch = waybill({ handler: 'forwardBatch' });
const shared = waybill({ commit: 'shared' });
const faulty = waybill({ faults: 'some' });
const io = { messages: 5000, partitions: 12, waitMs: 20 };

export const pipeline: Row[] = [
  { name: 'pipeline', unit, target: 5, waybill: batch, baseline: stock },
  {
    name: 'pipeline-gzip',
    unit,
    waybill: batch,
    baseline: [
      waybill(
        { handler: 'forwardBatch', env: { KAFKA_COMPRESSION: 'none' } },
        'waybill, uncompressed',
      ),
    ],
  },
  { name: 'pipeline-single', unit, target: 0.75, waybill: single, baseline: stock },
  { name: 'pipeline-shared', unit, target: 1.5, waybill: shared, baseline: stock },
  { name: 'pipeline-equal', unit, waybill: single, baseline: equal },
  { name: 'pipeline-io', unit, waybill: waybill(io), baseline: [stockNest(12, io)] },
  { name: 'pipeline-faulty', unit, target: 0.9, waybill: faulty, baseline: [single] },
  {
    name: 'pipeline-faulty-stock',
    unit,
    waybill: faulty,
    baseline: [stockNest(100, { faults: 'some' })],
  },
];
