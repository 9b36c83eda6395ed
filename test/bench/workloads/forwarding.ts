// What the pipelines share: a service between two topics, a flood of messages, and the check.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Database, type Lab, unique, waitFor } from '../harness/lab.js';
import { chunksOf, createRows, type Job, Ledger, type Plan, ROWS_UPDATED_ONCE } from '../work.js';
import { perSecond } from './queues.js';

export const KEYS = 1000;
/** Stock Nest never gets past a message that fails, so with faults it is given a fixed time. */
const CUT_OFF_MS = 10_000;

export interface Setup {
  faults?: Plan['faults'];
  messages?: number;
  partitions?: number;
  env?: object;
  [setting: string]: unknown;
}

export const messageOf = (job: Job) => ({ key: job.group, value: JSON.stringify(job) });

/** Starts a contestant between two new topics, with a row for each of so many messages. */
export async function openPipeline(
  lab: Lab,
  script: string,
  database: Database,
  { messages, env, ...settings }: Setup,
) {
  const name = unique();
  const [input, output] = [`${name}-in`, `${name}-out`];
  await lab.topics.create([input, output], [], settings.partitions);
  await database.query(createRows(messages!));
  const variables = { DATABASE_URL: database.url, ...env };
  const service = await lab.launch(script, { ...settings, name, input, output }, variables);
  await service.start();
  await waitFor('the consumer', () => lab.topics.isConsuming(name, input), 100);

  return {
    input,
    output,

    /** Sends all of a plan at once. Resolves when its output is complete, or after `cutOffMs`. */
    async flood(plan: Plan, cutOffMs?: number) {
      const chunks = [...chunksOf(plan)];
      const healthy = chunks.flat().filter(({ fault }) => !fault).length;
      const sends = chunks.map((jobs) => jobs.map(messageOf));
      const startedAt = performance.now();
      for (const chunk of sends) await lab.topics.send(input, chunk);
      if (cutOffMs) {
        await sleep(startedAt + cutOffMs - performance.now());
      } else {
        await waitFor('the handlers', async () => (await service.count()) >= healthy);
        await waitFor('the output', async () => (await lab.topics.size(output)) >= healthy);
      }
      return { healthy, startedAt, endedAt: performance.now() };
    },

    /** Stops the service, checks its work, and tells how many messages it has published. */
    async close(expected?: number) {
      await service.stop();
      // All send at least once, so it is the first occurrences that must be in order.
      const ledger = new Ledger();
      for (const job of await lab.topics.read(output)) if (!ledger.has(job)) ledger.record(job);
      assert.ifError(ledger.problem);
      if (expected !== undefined) {
        assert.equal(ledger.count, expected, 'Messages published');
        assert.equal(await database.value(ROWS_UPDATED_ONCE), expected, 'Rows updated once');
      }
      return ledger.count;
    },
  };
}

/** Messages a second, from the first send until the last output is on its topic. */
export async function forward(
  lab: Lab,
  script: string,
  { faults, messages = 20_000, ...setup }: Setup,
  openDatabase = () => lab.database(),
) {
  const plan = { to: lab.scaled(messages, KEYS), groups: KEYS, faults };
  const database = await openDatabase();
  const pipeline = await openPipeline(lab, script, database, { ...setup, messages: plan.to });
  const cutOffMs = script === 'stock-nest' && faults ? lab.scaled(CUT_OFF_MS, 3000) : undefined;
  const { healthy, startedAt, endedAt } = await pipeline.flood(plan, cutOffMs);
  return perSecond(await pipeline.close(cutOffMs ? undefined : healthy), startedAt, endedAt);
}
