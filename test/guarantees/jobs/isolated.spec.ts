// Isolated: a failing or waiting group, however large, holds no capacity. A running one holds one
// slot, and delays the others in its batch by at most one timeout.
import { RetryLater } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import {
  gate,
  groups,
  hang,
  LONG_WAIT,
  on,
  onBatch,
  range,
  record,
  startService,
  stepJob,
  steps,
} from './support.js';

test('failing and waiting groups leave the only slot free', async () => {
  const Step = stepJob({ ...LONG_WAIT, concurrency: 1 });
  const calls = [];
  const { db, enqueue } = await startService([
    on(Step, (step, job) => {
      if (step.key === 'good') return record(step, job);
      calls.push(step.key);
      throw step.key === 'failing' ? new Error('down') : new RetryLater('1h');
    }),
  ]);

  await enqueue(Step, [...steps('failing', 5000), ...steps('waiting', 5000), ...steps('good', 20)]);

  await expect.poll(() => db.applied('good')).toEqual(range(20));
  await expect.poll(db.failing).toHaveLength(2);
  expect(calls.toSorted((a, b) => a.localeCompare(b))).toEqual(['failing', 'waiting']);
});

test('a group that hangs holds one slot, however many jobs it has', async () => {
  const Step = stepJob({ concurrency: 2, timeout: '1h' });
  const { db, enqueue } = await startService([
    on(Step, (step, job) => (step.key === 'stuck' ? hang() : record(step, job))),
  ]);

  await enqueue(Step, [...steps('stuck', 50), ...groups('good', 20)]);

  await db.drained(50);
});

test('groups take turns, so a long one does not keep a short one waiting', async () => {
  const Step = stepJob({ concurrency: 1 });
  const order = [];
  const { db, enqueue } = await startService([
    on(Step, (step, job) => (order.push(step.key), record(step, job))),
  ]);

  await enqueue(Step, [...groups('before', 25), ...steps('long', 100), ...groups('after', 25)]);

  await db.drained();
  expect(order.slice(51)).toEqual(Array(99).fill('long'));
});

test('the same key in another queue is another group', async () => {
  const [Stuck, Free] = [stepJob({ timeout: '1h' }, 'stuck', 'slow'), stepJob()];
  const { db, enqueue } = await startService([on(Stuck, hang), on(Free)]);

  await enqueue(Stuck, { key: 'a', n: 0 });
  await enqueue(Free, { key: 'a', n: 1 });

  await expect.poll(() => db.applied('a')).toEqual([1]);
});

test('when every handler of one type hangs in its transaction, other types keep running', async () => {
  const [Stuck, Free] = [stepJob({ timeout: '1h' }, 'stuck'), stepJob()];
  let hanging = 0;
  const stuck = on(Stuck, (step, job) => job.transaction(() => (hanging++, hang())));
  const { db, enqueue } = await startService([stuck, on(Free)], {
    env: { DATABASE_POOL_SIZE: '4', DATABASE_IDLE_TRANSACTION_TIMEOUT: '1h' },
  });

  // More groups than one type may have in memory.
  await enqueue(Stuck, groups('stuck', 5000));
  await expect.poll(() => hanging).toBe(2);
  await enqueue(Free, steps('free', 20));

  await expect.poll(() => db.applied('free')).toEqual(range(20));
  expect(hanging).toBe(2);
});

test('a group that hangs costs the others in its batch one timeout', async () => {
  const Step = stepJob({ ...LONG_WAIT, timeout: '500ms' });
  const hungWith = [];
  const { db, enqueue } = await startService([
    onBatch(Step, (batch) => {
      if (!batch.some(({ key }) => key === 'stuck')) return;
      hungWith.push(batch.filter(({ key }) => key !== 'stuck').length);
      return hang();
    }),
  ]);

  await enqueue(Step, [...groups('before', 8), ...steps('stuck', 4), ...groups('after', 8)]);

  await db.drained(4);
  await expect.poll(db.failing).toMatchObject([{ key: 'stuck', attempts: 1 }]);
  expect(hungWith.filter((others) => others > 0)).toHaveLength(1);
});

test('more groups than memory holds are all served', async () => {
  const Step = stepJob({ batch: 1000 });
  const flooded = gate();
  const seen = new Set();
  const { db, enqueue } = await startService([
    onBatch(Step, async (batch) => {
      await flooded.opened;
      for (const { key } of batch) seen.add(key);
    }),
  ]);

  await enqueue(Step, groups('key', 25_000));
  flooded.open();

  await expect.poll(() => seen.size).toBe(25_000);
  await db.drained();
});

test('ten handlers that query outside their transaction finish on a pool of 2', async () => {
  const Step = stepJob(LONG_WAIT);
  const outside = on(Step, (step, job) => job.transaction(() => dataSource.query('SELECT 1')));
  const { db, dataSource, enqueue } = await startService([outside], {
    env: { DATABASE_POOL_SIZE: '2' },
  });

  await enqueue(Step, groups('key', 10));

  await db.drained();
});

test('a handler that can never get a second connection fails, and says why', async () => {
  const Step = stepJob(LONG_WAIT);
  const outside = on(Step, (step, job) =>
    job.transaction(() => dataSource.createQueryRunner().query('SELECT 1')),
  );
  const { db, dataSource, enqueue } = await startService([outside], {
    env: { DATABASE_POOL_SIZE: '1', DATABASE_CONNECT_TIMEOUT: '2s' },
  });

  await enqueue(Step, { key: 'a', n: 0 });

  await expect.poll(db.failing).toMatchObject([{ error: expect.stringMatching(/POOL_SIZE/) }]);
});

test('whatever a payload, key or error holds, the failure is recorded and others go on', async () => {
  const Step = stepJob({ attempts: 1, whenExhausted: 'skip' });
  const throwers = [
    () => new Error('a NUL \0 in the text'),
    () => new Error('x'.repeat(1e6)),
    () => Object.assign(new Error(), { message: { code: 7 } }),
    () => undefined,
    () => new RetryLater('99999999999999d'),
  ];
  const { db, enqueue } = await startService([
    on(Step, (step, job) => {
      if (step.key === 'good') return record(step, job);
      throw throwers[step.n]();
    }),
  ]);
  const odd = throwers.map((_, n) => ({ key: "\0'); --\ud800", n, note: '\0{"\\}' }));

  await enqueue(Step, [...odd, ...steps('good', 3)]);

  await db.drained();
  expect(await db.applied('good')).toEqual(range(3));
  const dead = await db.dead();
  expect(dead.map(({ payload }) => payload)).toEqual(odd);
  expect(dead.map(({ error }) => error)).toEqual([
    'a NUL \\0 in the text',
    'x'.repeat(2000),
    '{ code: 7 }',
    'undefined',
    expect.stringContaining('is not a duration'),
  ]);
});
