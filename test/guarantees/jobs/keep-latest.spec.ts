// With keep: 'latest', only the newest of a group's waiting jobs of the type runs.
import { expect, test } from 'vitest';
import { LONG_WAIT, on, onBatch, record, startService, stepJob, steps } from './support.js';

const Latest = stepJob({ keep: 'latest', ...LONG_WAIT }, 'latest');

test.for([
  ['one payload', on],
  ['a batch', onBatch],
] as const)('a handler of %s skips to the newest, and other types stay', async ([, handle]) => {
  const Kept = stepJob();
  const { db, dataSource, jobs } = await startService([handle(Latest), on(Kept)]);

  await dataSource.transaction(async (tx) => {
    for (const step of steps('a', 8)) {
      await jobs.enqueue(tx, [2, 7].includes(step.n) ? Kept : Latest, step);
    }
    for (const step of [...steps('b', 30), ...steps('c', 1)]) await jobs.enqueue(tx, Latest, step);
  });

  await db.drained();
  expect(await Promise.all(['a', 'b', 'c'].map(db.applied))).toEqual([[2, 6, 7], [29], [0]]);
});

test('fed faster than it runs, it keeps finishing, and ends on the newest payload', async () => {
  let newest = 0;
  const feed = () =>
    enqueue(
      Latest,
      [++newest, ++newest].map((n) => ({ key: 'a', n })),
    );
  const { db, enqueue } = await startService([
    on(Latest, async (step, job) => {
      if (newest < 20) await feed();
      await record(step, job);
    }),
  ]);

  await feed();

  await expect.poll(() => db.applied('a')).toEqual([2, 4, 6, 8, 10, 12, 14, 16, 18, 20]);
});

test('a newer job neither cuts a backoff short nor starts the attempts afresh', async () => {
  const calls = [];
  const { db, enqueue } = await startService([
    on(Latest, (step, job) => {
      if (step.key === 'marker') return;
      calls.push({ n: step.n, attempt: job.attempt });
      throw new Error('down');
    }),
  ]);
  await enqueue(Latest, { key: 'a', n: 0 });
  await expect.poll(db.failing).toHaveLength(1);

  await enqueue(Latest, [
    { key: 'a', n: 1 },
    { key: 'a', n: 2 },
    { key: 'marker', n: 0 },
  ]);
  await db.drained(3);
  expect(calls).toHaveLength(1);
  await db.sql('UPDATE waybill.job SET run_at = now() WHERE run_at IS NOT NULL');

  await expect.poll(db.failing).toMatchObject([{ attempts: 2 }]);
  expect(calls).toEqual([
    { n: 0, attempt: 1 },
    { n: 2, attempt: 2 },
  ]);
  expect(await db.count('waybill.job')).toBe(1);
});
