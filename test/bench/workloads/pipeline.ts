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

export async function forward(
  lab: Lab,
  script: string,
  settings: object,
  faults?: Plan['faults'],
  openDatabase = () => lab.database(),
) {
  const plan = { to: lab.scaled(20_000, KEYS), groups: KEYS, faults };
  const name = unique();
  const [input, output] = [`${name}-in`, `${name}-out`];
  await lab.topics.create([input, output]);
  const database = await openDatabase();
  await database.query(createRows(plan.to));
  const env = { DATABASE_URL: database.url };
  const service = await lab.launch(script, { ...settings, name, input, output }, env);
  await service.start();
  await waitFor('the consumer', () => lab.topics.isConsuming(name, input), 100);

  const chunks = [...chunksOf(plan)];
  const healthy = chunks.flat().filter(({ fault }) => !fault).length;
  const sends = chunks.map((jobs) =>
    jobs.map((job) => ({ key: job.group, value: JSON.stringify(job) })),
  );
  const isCutOff = script === 'stock-nest' && faults !== undefined;

  const startedAt = performance.now();
  for (const messages of sends) await lab.topics.send(input, messages);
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

const waybill = (name: string, handler: string, faults?: 'some'): Entrant => ({
  name,
  run: (lab) => forward(lab, 'waybill', { handler }, faults),
});

const stockNest = (concurrency: number, faults?: 'some'): Entrant => ({
  name: nameOf('stock Nest', { concurrency }),
  peer: true,
  run: (lab) => forward(lab, 'stock-nest', { concurrency }, faults),
});

const stock = [stockNest(20), stockNest(100)];
const single = waybill('waybill without faults', 'forward');
const faulty = waybill('waybill', 'forward', 'some');

export const pipeline: Row[] = [
  {
    name: 'pipeline',
    unit,
    target: 5,
    waybill: waybill('waybill', 'forwardBatch'),
    baseline: stock,
  },
  { name: 'pipeline-single', unit, waybill: single, baseline: stock },
  { name: 'pipeline-faulty', unit, target: 0.9, waybill: faulty, baseline: [single] },
  { name: 'pipeline-faulty-stock', unit, waybill: faulty, baseline: [stockNest(100, 'some')] },
];
