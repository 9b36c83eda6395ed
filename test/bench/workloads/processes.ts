// What a process's step costs, and what sleeping processes cost those that work.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import type { Contestant } from '../harness/contestant.js';
import type { Database, Lab } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { finish, perSecond, sized } from './queues.js';

type Handler = 'plain' | 'step' | 'timer';

const COUNTERS = 'CREATE TABLE counter (id text PRIMARY KEY, updates integer NOT NULL DEFAULT 0)';
const ADD_COUNTERS = 'INSERT INTO counter SELECT unnest($1::text[])';
const ADD_PROCESSES = `
  INSERT INTO waybill.process (group_key, origin, name, status, state)
  SELECT *, 'counter', 'running', '{"updates":0}' FROM unnest($1::text[], $2::smallint[])`;

// Each has a timer. Starting them one by one would take longer than the rest of the benchmark.
const addSleepers = (count: number) => `
  INSERT INTO waybill.process (origin, group_key, name, status, state)
  SELECT n % 100, 'sleeping-' || n, 'counter', 'running', '{"updates":0}' FROM generate_series(1, ${count}) AS n;
  INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, payload, meta)
  SELECT gen_random_uuid(), now() + interval '1 day' + n * interval '1 s', n % 100, 'process:counter',
    'sleeping-' || n, 'process:counter:timer:expire', format('{"id":"sleeping-%s","payload":{}}', n),
    format('{"timer":"%s"}', left(encode(sha256(n::text::bytea), 'base64'), 22))
  FROM generate_series(1, ${count}) AS n;
  TRUNCATE waybill.process_count;
  INSERT INTO waybill.process_count (name, running) SELECT name, count(*) FROM waybill.process GROUP BY name`;

const UPDATES = `
  SELECT (SELECT sum(updates) FROM counter)::int
    + (SELECT sum((state::json->>'updates')::int) FROM waybill.process WHERE group_key = ANY ($1))::int`;

const POSTGRES_MS = 'SELECT active_time FROM pg_stat_database WHERE datname = current_database()';

const launch = (lab: Lab, database: Database, handler: Handler) =>
  lab.launch('processes', { handler }, { DATABASE_URL: database.url });

/** Works through a backlog of messages for a thousand ids, beside `sleepers` other processes. */
async function work(lab: Lab, handler: Handler, messages: number, sleepers = 0) {
  const plan = sized(lab, messages, 1000);
  const ids = Array.from({ length: plan.groups }, (_, index) => `healthy-${index}`);
  const database = await lab.copyOf(`${handler} ${sleepers}`, async (template) => {
    const loader = await launch(lab, template, handler);
    await loader.call('add', plan);
    await loader.kill();
    await template.query(COUNTERS);
    await template.query(ADD_COUNTERS, [ids]);
    await template.query(ADD_PROCESSES, [ids, ids.map((id) => groupRef('', id).origin)]);
    await template.query(addSleepers(sleepers));
  });
  const worker = await launch(lab, database, handler);
  const startedAt = await worker.start();
  const rate = perSecond(plan.to, startedAt, await finish('waybill', database, [worker], plan.to));
  assert.equal(await database.value(UPDATES, [ids]), plan.to, 'Updates');
  return { rate, worker, database };
}

/** The instance's CPU, and the time that Postgres spends on its statements, in ms a second. */
async function idle(lab: Lab, worker: Contestant, database: Database) {
  const read = async () => {
    const { cpuMs, megabytes } = await worker.call('usage');
    return { ms: cpuMs + (await database.value(POSTGRES_MS)), megabytes, at: performance.now() };
  };
  // Postgres reports a connection's time up to 10 s late, and that of the work must not count.
  await sleep(11_000);
  const before = await read();
  // Long enough to hold one of the estimates of how many delayed jobs there are.
  await sleep(lab.scaled(32_000, 2000));
  const after = await read();
  return { cpu: (1000 * (after.ms - before.ms)) / (after.at - before.at), memory: after.megabytes };
}

const working = (name: string, handler: Handler, messages: number, sleepers = 0): Entrant => ({
  name,
  run: async (lab) => (await work(lab, handler, messages, lab.scaled(sleepers, 0))).rate,
});

export const processStep: Row[] = [
  {
    name: 'process-step',
    unit: 'jobs/s',
    target: 1 / 1.3,
    waybill: working('waybill', 'step', 20_000),
    baseline: [working('a plain handler', 'plain', 20_000)],
  },
];

const SLEEPERS = 1_000_000;
const WITHOUT = 'waybill without them';

const resting = (sleepers: number) => async (lab: Lab) => {
  const { worker, database } = await work(lab, 'timer', 10_000, lab.scaled(sleepers, 0));
  return idle(lab, worker, database);
};
const [beside, alone] = [resting(SLEEPERS), resting(0)];

const restRow = (figure: string, unit: string): Row => ({
  name: `sleeping-${figure}`,
  unit,
  target: 0.9,
  once: true,
  waybill: { name: 'waybill', run: beside, figure },
  baseline: [{ name: WITHOUT, run: alone, figure }],
});

export const sleepingProcesses: Row[] = [
  {
    // Each step also replaces its timer, so it touches both of the tables that the sleepers fill.
    name: 'sleeping-rate',
    unit: 'jobs/s',
    target: 0.9,
    waybill: working('waybill', 'timer', 10_000, SLEEPERS),
    baseline: [working(WITHOUT, 'timer', 10_000)],
  },
  restRow('cpu', 'ms of CPU a second'),
  restRow('memory', 'MB'),
];
