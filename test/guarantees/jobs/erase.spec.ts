// An erased group leaves nothing in the library's tables, whatever its jobs were doing just then.
import { PermanentError } from '@app/platform/jobs';
import { Eraser } from '@app/platform/ops';
import { expect, test } from 'vitest';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import {
  apply,
  gate,
  logged,
  on,
  onBatch,
  record,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

const NOTHING = { jobs: 0, timers: 0, deadLetters: 0, unsentMessages: 0, processes: 0, history: 0 };
const erase = ({ app }, group: string, more = {}) =>
  app.get(Eraser).erase({ group, ...more }, 'ada');

test('all kinds go, in every queue, and other groups keep theirs', async () => {
  const Step = stepJob();
  const Other = stepJob({}, 'other', 'elsewhere');
  const refuse = () => Promise.reject(new PermanentError('No'));
  const instance = await startService([on(Step, refuse), on(Other, refuse)]);
  const { db, enqueue } = instance;
  const warnings = logged('warn');
  // The second is stored as its hash.
  const keys = ["o'neil@example.com", 'long '.repeat(50), 'stays'];
  for (const key of keys) {
    await enqueue(Step, steps(key, 12));
    await enqueue(Other, steps(key, 1));
    // The second replaces the first, which leaves an entry in history.
    for (const n of [0, 1]) await enqueue(Step, { key, n }, { delay: '1h', key });
    const { origin, group } = groupRef('default', key);
    await db.sql(
      `WITH dead AS (
         INSERT INTO waybill.dead_job (id, origin, queue, group_key, type, error)
         VALUES (gen_random_uuid(), $1, 'default', $2, 'message:orders', 'Not JSON')
       ), unsent AS (
         INSERT INTO waybill.job (id, origin, queue, group_key, type, payload, error, run_at)
         VALUES (gen_random_uuid(), $1, 'publish:orders', $2, 'publish:orders', '{}', 'Down', 'infinity')
       )
       INSERT INTO waybill.process (origin, group_key, name, status, state) VALUES ($1, $2, 'checkout', 'running', '{}')`,
      [origin, group],
    );
  }
  await expect.poll(db.failing).toHaveLength(9);
  const all = { jobs: 13, timers: 1, deadLetters: 1, unsentMessages: 1, processes: 1, history: 1 };

  for (const key of keys.slice(0, 2)) {
    expect(await erase(instance, key, { dryRun: true })).toMatchObject(all);
    expect(await erase(instance, key)).toMatchObject(all);
    expect(await erase(instance, key)).toMatchObject(NOTHING);
  }

  // Also a table that is added later.
  const tables = await db.sql(`
    SELECT table_name FROM information_schema.columns WHERE (table_schema, column_name) = ('waybill', 'group_key')`);
  for (const { table_name: table } of tables) {
    expect(await db.count(`waybill.${table} WHERE group_key <> 'stays'`), table).toBe(0);
  }
  expect(await erase(instance, 'stays', { dryRun: true })).toMatchObject(all);
  expect(warnings()).toContain('Operator action: erase');
});

test("a running job cannot commit, those in its owner's memory never start, and the group goes on", async () => {
  const db = await testDatabase();
  const Step = stepJob({ attempts: 1 });
  const [running, finish] = [gate(), gate()];
  const calls = [];
  const handler = on(Step, async (step, job) => {
    calls.push(step.n);
    running.open();
    await finish.opened;
    await job.transaction(async (tx) => {
      await apply(tx, step);
      if (step.n === 0) await owner.jobs.enqueue(tx, Step, step, { delay: '1h' });
    });
  });
  const owner = await db.start({ controllers: [handler] });
  await owner.enqueue(Step, steps('a', 5));
  await running.opened;
  const other = await db.start({ controllers: [handler], origins: [] });

  expect(await erase(other, 'a')).toMatchObject({ ...NOTHING, jobs: 5 });
  await other.enqueue(Step, { key: 'a', n: 9 });
  finish.open();

  await db.drained();
  expect(calls).toEqual([0, 9]);
  expect(await db.applied('a')).toEqual([9]);
  expect(await erase(other, 'a')).toMatchObject({ ...NOTHING, history: 1 });
});

test('a group that waits in memory for a slot is not handled', async () => {
  const Step = stepJob({ concurrency: 1 });
  const [running, finish] = [gate(), gate()];
  const calls = [];
  const instance = await startService([
    on(Step, ({ key }) => (calls.push(key), running.open(), finish.opened)),
  ]);
  await instance.enqueue(
    Step,
    ['a', 'b', 'c'].flatMap((key) => steps(key, 1)),
  );
  await running.opened;
  const waiting = ['a', 'b', 'c'].filter((key) => key !== calls[0]);

  await erase(instance, waiting[0]);
  finish.open();

  await instance.db.drained();
  expect(calls.slice(1)).toEqual([waiting[1]]);
});

test('the others in its batch run again, once and at no attempt', async () => {
  const Step = stepJob({ attempts: 1 });
  const [running, finish] = [gate(), gate()];
  let first;
  const instance = await startService([
    onBatch(Step, async (batch, job) => {
      first ??= batch;
      running.open();
      await finish.opened;
      await record(batch, job);
    }),
  ]);
  const { db, enqueue } = instance;
  await enqueue(
    Step,
    ['a', 'b', 'c'].flatMap((key) => steps(key, 2)),
  );
  await running.opened;
  const erased = first.at(-1).key;
  expect(first[0].key).not.toBe(erased);

  await erase(instance, erased);
  finish.open();

  await db.drained();
  for (const key of ['a', 'b', 'c'])
    expect(await db.applied(key)).toEqual(key === erased ? [] : [0, 1]);
  expect(await db.dead()).toEqual([]);
});

test('what a job leaves behind by committing during the erasure goes too', async () => {
  const Step = stepJob();
  const instance = await startService([on(Step)], { origins: [] });
  const { db } = instance;
  const { origin } = groupRef('default', 'a');
  const add = (table: string, column: string, more = '') => `
    INSERT INTO waybill.${table} (id, origin, queue, group_key, type, payload, ${column})
    VALUES (gen_random_uuid(), ${origin}, 'default', 'a', 'step', '{}', 'infinity'); ${more}`;
  await db.sql(add('job', 'run_at'));
  const job = await db.pool.connect();
  await job.query(
    `BEGIN; DELETE FROM waybill.job; ${add('job', 'run_at', add('delayed_job', 'due_at'))}`,
  );

  const erasing = erase(instance, 'a');
  const waiting = `pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`;
  await expect.poll(() => db.count(waiting)).toBe(1);
  await job.query('COMMIT').finally(() => job.release());

  expect(await erasing).toMatchObject({ ...NOTHING, jobs: 1, timers: 1 });
});
