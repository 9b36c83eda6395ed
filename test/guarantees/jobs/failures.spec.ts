// A job that fails is retried with a backoff, until its policy blocks its group or dead-letters it.
import { PermanentError, RetryLater } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import {
  ALL,
  apply,
  groups,
  LONG_WAIT,
  on,
  operator,
  record,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

/** Fails the first step of each group with what `error` returns, if anything. */
const failFirst = (error: (job) => unknown) => (step, job) => {
  const thrown = step.n === 0 && error(job);
  if (thrown) throw thrown;
  return record(step, job);
};

test('after its attempts a job blocks its group, until an operator retries it', async () => {
  const Step = stepJob({ attempts: 3 });
  const attempts = [];
  const instance = await startService([
    on(
      Step,
      failFirst((job) => attempts.push(job.attempt) <= 4 && new Error('down')),
    ),
  ]);
  const { db, enqueue } = instance;

  const [id] = await enqueue(Step, steps('a', 2));
  await expect.poll(db.failing).toEqual([{ key: 'a', attempts: 3, error: 'down', blocked: true }]);
  expect(await db.applied('a')).toEqual([]);
  await operator(instance).retry({ id }, 'test');

  await expect.poll(() => db.applied('a')).toEqual([0, 1]);
  expect(attempts).toEqual([1, 2, 3, 1, 2]);
});

test("with 'skip' it is kept as a dead letter, its group goes on, and a replay joins the tail", async () => {
  const Step = stepJob({ attempts: 2, whenExhausted: 'skip' });
  const ids = [];
  const instance = await startService([
    on(
      Step,
      failFirst((job) => ids.push(job.id) <= 2 && new Error('down', { cause: 'DNS' })),
    ),
  ]);
  const { db, enqueue } = instance;

  const [id] = await enqueue(Step, steps('a', 3));
  await expect.poll(() => db.applied('a')).toEqual([1, 2]);
  expect(await db.dead()).toEqual([
    { key: 'a', attempts: 2, error: 'down: DNS', payload: { key: 'a', n: 0 } },
  ]);
  await operator(instance).replay({ id }, 'test');

  await expect.poll(() => db.applied('a')).toEqual([1, 2, 0]);
  expect(ids).toEqual([id, id, id]);
});

test('the wait doubles with each attempt, up to its limit, with jitter', async () => {
  const Step = stepJob({ backoff: { initial: '10h', max: '30h' } });
  const { db, enqueue } = await startService([
    on(
      Step,
      failFirst(() => new Error('down')),
    ),
  ]);
  await enqueue(Step, groups('key', 20));

  for (const [index, hours] of [10, 20, 30].entries()) {
    await expect.poll(() => db.count(`waybill.job WHERE attempts = ${index + 1}`)).toBe(20);
    const [{ min, max }] = await db.sql(`SELECT min(hours), max(hours) FROM waybill.job,
      LATERAL (SELECT date_part('epoch', run_at - now()) / 3600 AS hours) AS wait`);
    expect(min).toBeGreaterThan(hours / 2 - 0.1);
    expect(max).toBeLessThanOrEqual(hours);
    expect(max - min).toBeGreaterThan(hours / 20);
    await db.sql('UPDATE waybill.job SET run_at = now()');
  }
});

test('PermanentError gives up at once, by blocking or skipping as the policy says', async () => {
  const [Blocks, Skips] = [stepJob(), stepJob({ whenExhausted: 'skip' }, 'skips')];
  const handler = failFirst(() => new PermanentError('no route'));
  const { db, enqueue } = await startService([on(Blocks, handler), on(Skips, handler)]);

  await enqueue(Blocks, steps('a', 2));
  await enqueue(Skips, steps('b', 2));

  const failure = { attempts: 1, error: 'no route' };
  await expect.poll(db.failing).toEqual([{ key: 'a', ...failure, blocked: true }]);
  await expect.poll(() => db.applied('b')).toEqual([1]);
  expect(await db.dead()).toMatchObject([{ key: 'b', ...failure }]);
});

test('RetryLater waits as long as it says, with its group, and uses no attempt', async () => {
  const Step = stepJob({ attempts: 1 });
  const calls = [];
  const wait = (job) =>
    calls.push({ attempt: job.attempt, at: Date.now() }) < 4 && new RetryLater('100ms');
  const { db, enqueue } = await startService([on(Step, failFirst(wait))]);

  await enqueue(Step, steps('a', 2));

  await expect.poll(() => db.applied('a')).toEqual([0, 1]);
  expect(calls.map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1]);
  expect(calls[3].at - calls[0].at).toBeGreaterThanOrEqual(300);
});

test('a timeout aborts the signal, cancels the query and frees its locks and connection', async () => {
  const Step = stepJob({ ...LONG_WAIT, timeout: '1500ms' });
  let signal: AbortSignal;
  const { db, enqueue, dataSource } = await startService(
    [
      on(Step, (step, job) => {
        ({ signal } = job);
        return job.transaction(async (tx) => {
          await apply(tx, step);
          await tx.query('SELECT pg_sleep(600)');
        });
      }),
    ],
    { env: { DATABASE_POOL_SIZE: '1' } },
  );

  await enqueue(Step, { key: 'a', n: 0 });

  await expect.poll(db.failing).toMatchObject([{ attempts: 1, error: 'Timed out after 1500ms' }]);
  expect(signal.reason.name).toBe('JobTimeoutError');
  await dataSource.transaction((tx) => tx.query(`SET LOCAL lock_timeout = '60s'; LOCK applied`));
  expect(await db.applied('a')).toEqual([]);
});

test('a transaction left idle is ended by Postgres, and the error says so', async () => {
  const Step = stepJob(LONG_WAIT);
  const idle = async (tx) => {
    await tx.query('SELECT');
    await expect.poll(() => tx.queryRunner.isReleased).toBe(true);
  };
  const { db, enqueue } = await startService([on(Step, (step, job) => job.transaction(idle))], {
    env: { DATABASE_IDLE_TRANSACTION_TIMEOUT: '2s' },
  });

  await enqueue(Step, { key: 'a', n: 0 });

  const error = expect.stringContaining('DATABASE_IDLE_TRANSACTION_TIMEOUT');
  await expect.poll(db.failing).toMatchObject([{ error }]);
});

test('a type that the owner lacks waits, uses no attempt, is reported, and runs after the deploy', async () => {
  const [Old, New] = [stepJob(), stepJob({ attempts: 1 }, 'new')];
  const db = await testDatabase();
  const old = await db.start({ controllers: [on(Old)] });
  await expect.poll(old.origins).toHaveLength(100);
  const next = await db.start({ controllers: [on(Old), on(New)], origins: [] });

  await next.enqueue(New, { key: 'a', n: 0 });
  await next.enqueue(Old, { key: 'a', n: 1 });
  await expect
    .poll(db.failing)
    .toEqual([
      { key: 'a', attempts: 0, error: 'This release has no handler for "new"', blocked: false },
    ]);
  next.assign(ALL);
  await old.stop();
  await db.sql('UPDATE waybill.job SET run_at = now() WHERE run_at IS NOT NULL');

  await expect.poll(() => db.applied('a')).toEqual([0, 1]);
});
