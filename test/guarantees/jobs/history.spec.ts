// Whatever ends a job leaves one entry in the same commit, and history stays within its limits.
import { withContext } from '@app/platform/app';
import { PermanentError } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import {
  apply,
  gate,
  groups,
  LONG_WAIT,
  on,
  onBatch,
  operator,
  record,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

const entries = (db, where = 'true') =>
  db.sql(`SELECT *, group_key AS key FROM waybill.history WHERE ${where} ORDER BY at`);
const outcomes = async (db, key: string) =>
  (await entries(db, `group_key = '${key}'`)).map(({ outcome }) => outcome);
const refuse = () => Promise.reject(new PermanentError('No'));

test.for([
  ['its own transaction', on, {}, record],
  ['a shared commit', on, { commit: 'shared' }, record],
  ['no transaction', on, {}, () => {}],
  ['a batch', onBatch, {}, record],
] as const)('a job that ends in %s has one entry, in order', async ([, bind, policy, handler]) => {
  const Step = stepJob(policy);
  const { db, enqueue } = await startService([bind(Step, handler)]);

  const ids = await enqueue(Step, [...steps('a', 20), ...groups('other', 60)]);
  await db.drained();

  expect(await db.count('waybill.history')).toBe(80);
  const own = await entries(db, "group_key = 'a'");
  expect(own.map(({ id }) => id)).toEqual(ids.slice(0, 20));
  expect(own[0]).toMatchObject({ type: 'step', outcome: 'done', attempts: 1, error: null });
  expect(own[0].arrived.getTime()).toBeLessThanOrEqual(own[0].at.getTime());
});

test('a commit that fails leaves no entry, and the one that succeeds has the last error', async () => {
  const Step = stepJob();
  const { db, enqueue } = await startService([on(Step)]);
  // It strikes at the COMMIT, after the statement that writes the entry.
  await db.sql(`
    CREATE SEQUENCE tries;
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN IF nextval('tries') < 3 THEN RAISE 'Try %', currval('tries'); END IF; RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON applied INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION refuse()`);

  const [id] = await enqueue(Step, steps('a', 1));
  await db.drained();

  expect(await entries(db)).toMatchObject([
    { id, outcome: 'done', attempts: 3, error: expect.stringContaining('Try 2') },
  ]);
});

test("an operator's actions are entries of the job, with who took them", async () => {
  const Step = stepJob();
  const instance = await startService([on(Step, refuse)]);
  const { db, enqueue } = instance;
  const blocked = () => expect.poll(db.failing).toMatchObject([{ blocked: true }]);
  const [id] = await enqueue(Step, steps('a', 1));

  for (const action of ['retry', 'skip'] as const) {
    await blocked();
    await operator(instance)[action]({ id }, 'ada');
  }
  await operator(instance).replay({ id }, 'bo\0b');
  await blocked();
  await operator(instance).skip({ id }, 'ada');
  await operator(instance).discard({ id }, 'cy');

  const error = expect.stringContaining('No');
  expect(await entries(db)).toMatchObject([
    { id, outcome: 'retried', actor: 'ada', attempts: 1, error },
    { id, outcome: 'skipped', actor: 'ada', attempts: 1, error },
    { id, outcome: 'replayed', actor: 'bo\\0b' },
    { id, outcome: 'skipped' },
    { id, outcome: 'discarded', actor: 'cy' },
  ]);
});

test('a dead letter has an entry, and another when it expires', async () => {
  const Step = stepJob({ whenExhausted: 'skip', attempts: 2 });
  const fail = () => Promise.reject(new Error('Down'));
  const env = { DEAD_LETTER_RETENTION: '100ms' };
  const { db, enqueue } = await startService([on(Step, fail)], { env });

  await enqueue(Step, steps('a', 1));

  await expect
    .poll(() => entries(db))
    .toMatchObject([{ outcome: 'dead', attempts: 2, error: 'Down' }, { outcome: 'expired' }]);
});

test('a timer that is replaced or cancelled has an entry, whether or not it was due', async () => {
  const [Step, Timer] = [stepJob(LONG_WAIT), stepJob({}, 'timer')];
  const { db, enqueue, jobs, dataSource } = await startService([on(Step, refuse), on(Timer)]);
  await enqueue(Step, steps('due', 1));
  const cancel = (key: string) => dataSource.transaction((tx) => jobs.cancel(tx, Timer, key));

  for (const [key, delay] of [['later', '1h'] as const, ['due', 1] as const]) {
    const set = async (more = {}) => {
      const [id] = await enqueue(Timer, { key, n: 0 }, { key, delay, ...more });
      if (key === 'due') await expect.poll(() => db.count('waybill.delayed_job')).toBe(0);
      return id;
    };
    const first = await set();
    await set({ existing: 'keep' });
    const second = await set();
    await cancel(key);
    await cancel(key);

    expect(await entries(db, `group_key = '${key}'`)).toMatchObject([
      { id: first, outcome: 'replaced' },
      { id: second, outcome: 'cancelled' },
    ]);
  }
});

test('the jobs that a newer one replaces have entries, and it fails since the first did', async () => {
  const Step = stepJob({
    keep: 'latest',
    attempts: Infinity,
    backoff: { max: '1ms', initial: '1ms' },
  });
  let isDown = true;
  const { db, enqueue } = await startService([on(Step, () => isDown && Promise.reject('Down'))]);
  const since = () => db.sql('SELECT failing_since FROM waybill.job WHERE error IS NOT NULL');
  await enqueue(Step, steps('a', 1));
  await expect.poll(since).toHaveLength(1);
  const first = await since();

  await enqueue(Step, steps('a', 2));
  await expect.poll(() => outcomes(db, 'a')).toEqual(['replaced', 'replaced']);
  await expect.poll(since).toEqual(first);
  isDown = false;

  await expect.poll(() => outcomes(db, 'a')).toEqual(['replaced', 'replaced', 'done']);
});

test('the cause is the job, and in a batch the one whose context is used, or else the batch', async () => {
  const [Single, Batch, Next] = ['single', 'batch', 'next'].map((type) => stepJob({}, type));
  const next = (tx, key: string) => jobs.enqueue(tx, Next, { key, n: 0 });
  const { db, enqueue, jobs } = await startService([
    on(Next, () => {}),
    on(Single, (_, job) => job.transaction((tx) => next(tx, 'of single'))),
    onBatch(Batch, (_, batch) =>
      batch.transaction(async (tx) => {
        await withContext(batch.jobs[0].context, () =>
          withContext({ a: 'b' }, () => next(tx, 'exact')),
        );
        await next(tx, 'b');
      }),
    ),
  ]);

  const context = { 'x-correlation-id': 'half \ud800 \0' };
  const [single] = await withContext(context, () => enqueue(Single, steps('a', 1)));
  const batch = await enqueue(Batch, steps('b', 3));
  await expect.poll(() => db.count("waybill.history WHERE type = 'next'")).toBe(3);

  const found = await entries(db, "type = 'next'");
  expect(Object.fromEntries(found.map((it) => [it.key, it]))).toMatchObject({
    'of single': { cause: single, among: null, correlation: 'half \ufffd \\0' },
    exact: { cause: batch[0], among: null, correlation: null },
    b: { cause: batch[2], among: 3 },
  });
});

test('a type can opt out, and so can a service', async () => {
  const [Quiet, Step] = [stepJob({ history: false }, 'quiet'), stepJob()];
  const db = await testDatabase();
  const controllers = [on(Quiet, (step, job) => (step.n ? refuse() : record(step, job))), on(Step)];
  const first = await db.start({ controllers });
  await first.enqueue(Step, steps('a', 1));
  const [, id] = await first.enqueue(Quiet, steps('a', 2));
  await expect.poll(db.failing).toHaveLength(1);
  await operator(first).skip({ id }, 'ada');
  expect(await entries(db)).toMatchObject([{ type: 'step' }]);
  await first.stop();

  const second = await db.start({ controllers, env: { HISTORY_RETENTION: 'off' } });
  await second.enqueue(Step, steps('b', 1));
  await db.drained();
  expect(await outcomes(db, 'b')).toEqual([]);
  await expect.poll(() => db.count('waybill.history')).toBe(0);
});

const fill = (db, count: number) =>
  db.sql(`
    INSERT INTO waybill.history (generation, id, type, group_key, outcome, attempts)
    SELECT generation, gen_random_uuid(), 'step', md5(n::text), 'done', 1
    FROM generate_series(1, ${count}) AS n, waybill.history_generation WHERE closed_at IS NULL`);
const forget = (db, bytes = 2e9) => db.sql(`SELECT waybill.history_forget('7 days', ${bytes})`);

const PAST = `
  UPDATE waybill.history_generation
  SET opened_at = opened_at - interval '28 hours', closed_at = closed_at - interval '28 hours'`;

test('what is past the retention goes a table at a time, and nothing younger does, even in a burst', async () => {
  const db = await testDatabase();

  for (let sixth = 1; sixth <= 20; sixth++) {
    await fill(db, 1);
    await db.sql(PAST);
    await forget(db);
    expect(await db.count('waybill.history'), `after ${sixth}`).toBe(Math.min(sixth, 6));
  }
  for (let round = 0; round < 4; round++) {
    await fill(db, 7000);
    await forget(db, 7_000_000);
  }
  expect(await db.count('waybill.history')).toBe(28_006);
  expect(await db.count('waybill.history_generation WHERE opened_at IS NOT NULL')).toBe(11);

  for (let sixth = 0; sixth < 6; sixth++) await db.sql(PAST);
  await forget(db);
  const [{ bytes }] = await db.sql(
    "SELECT sum(pg_relation_size(relid))::int AS bytes FROM pg_partition_tree('waybill.history')",
  );
  expect(bytes).toBe(0);
});

test('past its size the oldest goes, and the newest stays', async () => {
  const db = await testDatabase();
  const limit = 4_000_000;

  for (let round = 0; round < 16; round++) {
    await fill(db, 2000);
    await forget(db, limit);
  }

  const [{ bytes }] = await db.sql(`
    SELECT sum(pg_total_relation_size(relid))::int AS bytes
    FROM pg_partition_tree('waybill.history') WHERE pg_relation_size(relid) > 0`);
  expect(bytes).toBeLessThanOrEqual(limit);
  expect(bytes).toBeGreaterThan(limit / 2);
});

test('a job goes on ending while a backup keeps history from being forgotten', async () => {
  const Step = stepJob();
  const { opened, open } = gate();
  const handler = (step, job) => job.transaction((tx) => apply(tx, step).then(() => opened));
  const { db, enqueue } = await startService([on(Step, handler)]);
  await fill(db, 1);
  const backup = await db.pool.connect();
  await backup.query('BEGIN; LOCK waybill.history IN ACCESS SHARE MODE');
  await enqueue(Step, steps('a', 1));

  await forget(db, 1);
  const forgetting = forget(db, 1);
  open();
  await forgetting;
  await db.drained();

  expect(await db.count('waybill.history')).toBe(2);
  await backup.query('ROLLBACK');
  backup.release();
});
