// A batch handler gets many jobs in one transaction, those of a group in order. A batch that fails
// is split until the failing job stands alone, and only that job is blamed.
import { RetryLater } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import {
  apply,
  groups,
  on,
  onBatch,
  range,
  record,
  startService,
  stepJob,
  steps,
} from './support.js';

test('batches mix groups, keep their order and stay within the limit', async () => {
  const Step = stepJob({ batch: 10 });
  const batches = [];
  const { db, enqueue } = await startService([
    onBatch(Step, (payloads, batch) => {
      batches.push(payloads.map((step, at) => ({ ...step, id: batch.jobs[at].id })));
      return record(payloads, batch);
    }),
  ]);
  const all = [...steps('a', 25), ...groups('key', 15)];

  const ids = await enqueue(Step, all);

  await db.drained();
  expect(await db.applied('a')).toEqual(range(25));
  expect(Math.max(...batches.map((batch) => batch.length))).toBe(10);
  expect(batches.some((batch) => batch[0].key !== batch.at(-1).key)).toBe(true);
  expect(new Set(batches.flat())).toEqual(new Set(all.map((it, at) => ({ ...it, id: ids[at] }))));
});

test('a batch stops short of a job of another type in its group', async () => {
  const [Batched, Single] = [stepJob(), stepJob({}, 'single')];
  const { db, dataSource, jobs } = await startService([
    onBatch(Batched),
    on(Single, (step, job) => record({ ...step, n: -step.n }, job)),
  ]);

  await dataSource.transaction(async (tx) => {
    for (const step of steps('a', 5)) await jobs.enqueue(tx, step.n === 2 ? Single : Batched, step);
  });

  await expect.poll(() => db.applied('a')).toEqual([0, 1, -2, 3, 4]);
});

test('a failing job is found by splitting, and no other uses an attempt', async () => {
  // With one attempt, an innocent job that was blamed even once would be dead.
  const Step = stepJob({ attempts: 1, whenExhausted: 'skip' });
  const poison = { key: 'key7', n: 5 };
  let calls = 0;
  const { db, enqueue } = await startService([
    onBatch(Step, (payloads, batch) =>
      batch.transaction(async (tx) => {
        calls++;
        await apply(tx, payloads);
        if (payloads.some(({ key, n }) => key === poison.key && n === poison.n)) {
          throw new Error('poison');
        }
      }),
    ),
  ]);

  await enqueue(
    Step,
    range(32).flatMap((index) => steps(`key${index}`, 8)),
  );

  await db.drained();
  expect(await db.dead()).toEqual([{ key: 'key7', attempts: 1, error: 'poison', payload: poison }]);
  expect(await db.applied('key7')).toEqual([0, 1, 2, 3, 4, 6, 7]);
  expect(await db.count('applied')).toBe(255);
  // Two calls for each halving, and not one for each group.
  expect(calls).toBeLessThan(28);
});

test('a job that has failed is retried alone, so it spoils no other batch', async () => {
  const Step = stepJob({ attempts: 5, concurrency: 1 });
  const retriedAmong = [];
  const { db, enqueue } = await startService([
    onBatch(Step, (payloads, { jobs }) => {
      if (jobs.some(({ attempt }) => attempt > 1)) retriedAmong.push(jobs.length);
      if (payloads.some(({ key }) => key === 'bad')) throw new Error('poison');
    }),
  ]);

  await enqueue(Step, [...steps('bad', 3), ...groups('key', 5)]);

  await expect.poll(db.failing).toMatchObject([{ key: 'bad', blocked: true }]);
  expect(retriedAmong).toEqual([1, 1, 1, 1]);
});

test('RetryLater makes the whole batch wait, without splitting it', async () => {
  const Step = stepJob();
  const sizes = [];
  const { db, enqueue } = await startService([
    onBatch(Step, (payloads) => {
      sizes.push(payloads.length);
      throw new RetryLater('1h', 'closed');
    }),
  ]);

  await enqueue(Step, groups('key', 8));

  await expect.poll(db.failing).toMatchObject(Array(8).fill({ attempts: 0, error: 'closed' }));
  expect(sizes.reduce((sum, size) => sum + size)).toBe(8);
});
