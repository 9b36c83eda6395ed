// What a job writes in a checkpoint happens once, and the job goes on from there whatever befalls it.
import { defineJob, PermanentError, type JobContext, type Policy } from '@app/platform/jobs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readJob } from '../../../libs/platform/src/ops/sql/find-jobs.js';
import { OpsPool } from '../../../libs/platform/src/ops/ops-pool.js';
import {
  ALL,
  apply,
  gate,
  on,
  onBatch,
  operator,
  range,
  startService,
  stepJob,
  testDatabase,
} from './support.js';

const exportJob = (policy: Policy = {}) =>
  defineJob('export', {
    schema: z.object({ key: z.string(), n: z.int() }),
    group: (it) => it.key,
    cursor: z.int(),
    policy: { attempts: 2, backoff: { initial: '1ms', max: '5ms' }, ...policy },
  });
const Export = exportJob();

/** Writes `n` pages. `during` runs in each page's transaction. */
const pages =
  (during: (page: number, job: JobContext, tx) => unknown = () => {}) =>
  async ({ key, n }, job: JobContext<number>) => {
    for (let page = job.cursor ?? 0; page < n; page++) {
      await job.checkpoint(page + 1, async (tx) => {
        await apply(tx, { key, n: page });
        await during(page, job, tx);
      });
    }
    await job.transaction((tx) => apply(tx, { key, n }));
  };

/** True the first time that it sees a value. */
function firstTime() {
  const seen = new Set();
  return (value) => !seen.has(value) && Boolean(seen.add(value));
}

test('attempts and the timeout count from the last checkpoint', async () => {
  const Job = exportJob({ timeout: '2s' });
  const isFirst = firstTime();
  const attempts = [];
  const { db, enqueue } = await startService([
    on(
      Job,
      pages(async (page, job) => {
        if (page < 3 && isFirst(page)) throw new Error('Once for each page');
        attempts.push(job.attempt);
        if (page >= 3) await setTimeout(200);
      }),
    ),
  ]);

  await enqueue(Job, { key: 'a', n: 15 });

  await db.drained();
  expect(await db.applied('a')).toEqual(range(16));
  expect(attempts).toEqual([2, 2, 2, ...Array(12).fill(1)]);
});

test('a checkpoint that repeats its cursor gives no attempts back', async () => {
  const stuck = (_, job) => job.checkpoint(1).then(() => Promise.reject(new Error('Stuck')));
  const { db, enqueue } = await startService([on(Export, stuck)]);

  await enqueue(Export, { key: 'a', n: 0 });

  await expect.poll(db.failing).toMatchObject([{ attempts: 2, blocked: true }]);
});

test('a job moves at its next checkpoint, at a rebalance and at a shutdown', async () => {
  const db = await testDatabase();
  const gates = { 1: gate(), 3: gate() };
  const written = [];
  const start = (name, origins) => {
    const during = (page) => (written.push(`${name} ${page}`), gates[page]?.opened);
    return db.start({ controllers: [on(Export, pages(during))], origins });
  };
  const first = await start('first', ALL);
  await first.enqueue(Export, { key: 'a', n: 5 });
  await expect.poll(() => written).toHaveLength(2);

  const second = await start('second', ALL);
  first.assign([]);
  await expect.poll(second.origins).toHaveLength(100);
  gates[1].open();
  await expect.poll(() => written).toHaveLength(4);
  first.assign(ALL);
  const stopped = second.stop(60_000);
  await expect.poll(first.origins).toHaveLength(100);
  gates[3].open();

  await Promise.all([stopped, db.drained()]);
  expect(written).toEqual(['first 0', 'first 1', 'second 2', 'second 3', 'first 4']);
  expect(await db.applied('a')).toEqual(range(6));
});

test.for([
  ['its lease has moved', `UPDATE waybill.lease SET epoch = DEFAULT`],
  [
    'the checkpoint of an earlier attempt has landed',
    `UPDATE waybill.job SET cursor = coalesce(cursor, '0'), checkpoints = coalesce(checkpoints, 0) + 1`,
  ],
])('neither a checkpoint nor the end commits once %s', async ([, change]) => {
  const db = await testDatabase();
  const isFirst = firstTime();
  const handler = async (_, job) => {
    const write = (n) => async (tx) => {
      await apply(tx, { key: 'a', n });
      await (isFirst(n) ? db.sql(change) : apply(tx, { key: 'undisturbed', n }));
    };
    if (!job.cursor) await job.checkpoint(1, write(0));
    await job.transaction(write(1));
  };
  const { enqueue } = await db.start({ controllers: [on(Export, handler)] });

  await enqueue(Export, { key: 'a', n: 0 });

  await db.drained();
  expect(await db.applied('undisturbed')).toEqual([0, 1]);
  expect(await db.applied('a')).toEqual([0, 1]);
});

test('a page is written once after a lost reply to its COMMIT, and after a conflict', async () => {
  const db = await testDatabase();
  const via = await db.proxy();
  const isFirst = firstTime();
  const during = async (page, _, tx) => {
    if (!isFirst(page)) return;
    if (page === 1) await tx.query(`DO $$ BEGIN RAISE USING ERRCODE = '40001'; END $$`);
    if (page === 2) void via.dropReplyTo((request) => request.includes('store checkpoint'));
  };
  const Job = exportJob({ attempts: 1 });
  const { enqueue } = await db.start({ controllers: [on(Job, pages(during))], via });

  await enqueue(Job, { key: 'a', n: 4 });

  await db.drained();
  expect(await db.applied('a')).toEqual(range(5));
});

test('a pause stops a job at its checkpoint, where it shows its progress and is not replaced', async () => {
  const Job = exportJob({ keep: 'latest' });
  const [running, paused] = [gate(), gate()];
  const signals = [];
  const during = (page, job) =>
    page === 1 && (signals.push(job.signal), running.open(), paused.opened);
  const service = await startService([on(Job, pages(during))]);
  const { db, enqueue, app } = service;
  const [id] = await enqueue(Job, { key: 'a', n: 3 });
  await running.opened;

  await operator(service).pause('export', 'ada');
  paused.open();
  await expect.poll(() => signals[0].aborted).toBe(true);
  await enqueue(Job, { key: 'a', n: 0 });
  expect(await db.applied('a')).toEqual([0, 1]);
  expect(await readJob(app.get(OpsPool), id)).toMatchObject({
    attempts: 0,
    progress: { cursor: '2', checkpoints: 2, at: expect.any(String) },
  });
  await operator(service).resume('export', 'ada');

  await db.drained();
  expect(await db.applied('a')).toEqual([0, 1, 2, 3, 0]);
});

test.for(['skip', 'block'] as const)(
  'a dead letter keeps its cursor (%s)',
  async (whenExhausted) => {
    const Job = exportJob({ whenExhausted });
    const isFirst = firstTime();
    const during = (page) =>
      page === 2 && isFirst(page) && Promise.reject(new PermanentError('No'));
    const service = await startService([on(Job, pages(during))]);
    const { db, enqueue } = service;
    const [id] = await enqueue(Job, { key: 'a', n: 4 });
    if (whenExhausted === 'block') {
      await expect.poll(db.failing).toHaveLength(1);
      await operator(service).skip({ id }, 'ada');
    }
    await expect.poll(db.dead).toHaveLength(1);

    await operator(service).replay({ id }, 'ada');

    await db.drained();
    expect(await db.applied('a')).toEqual(range(5));
  },
);

test('misuse fails the attempt, writes nothing and names the cause', async () => {
  const Job = exportJob({ attempts: 1 });
  const Plain = stepJob({ attempts: 1 });
  const write = (tx) => apply(tx, { key: 'misuse', n: 0 });
  const misuses = {
    invalid: (job) => job.checkpoint('one', write),
    nested: (job) => job.transaction((tx) => write(tx).then(() => job.checkpoint(1))),
    parallel: (job) => Promise.all([job.checkpoint(1, write), job.checkpoint(2, write)]),
    swallowed: async (job) => {
      await job.checkpoint(1, () => Promise.reject(new Error('No'))).catch(() => {});
      await job.checkpoint(2, write);
    },
  };
  const { db, enqueue } = await startService([
    on(Job, ({ key }, job) => misuses[key](job)),
    on(Plain, (_, job) => job.checkpoint(1, write)),
  ]);

  await enqueue(
    Job,
    Object.keys(misuses).map((key) => ({ key, n: 0 })),
  );
  await enqueue(Plain, { key: 'undeclared', n: 0 });

  await expect.poll(db.failing).toHaveLength(5);
  expect((await db.failing()).map(({ error }) => error)).toEqual([
    expect.stringContaining('Invalid cursor of job "export"'),
    expect.stringContaining('A job has one transaction'),
    expect.stringContaining('A checkpoint is still open or has failed'),
    expect.stringContaining('A checkpoint is still open or has failed'),
    expect.stringContaining('Give its definition a "cursor"'),
  ]);
  expect(await db.applied('misuse')).toEqual([]);
  expect(() => onBatch(Job)).toThrow('cannot be handled in batches');
  expect(() => on(exportJob({ commit: 'shared' }))).toThrow('cannot share a commit');
});

test('a stop at a checkpoint is no crash, and a suspect that gets on lets the others run again', async () => {
  const [Job, Plain] = [exportJob({ timeout: '2s', attempts: 10 }), stepJob()];
  const db = await testDatabase();
  const signals = [];
  let isOver = false;
  const beat = async (_, job) => {
    for (signals.push(job.signal); !isOver; await setTimeout(10)) await job.checkpoint(1);
  };
  const service = await db.start({ controllers: [on(Job, beat), on(Plain)] });
  const starts = () => db.sql(`SELECT starts FROM waybill.job WHERE type = 'export'`);
  await service.enqueue(Job, { key: 'a', n: 0 });
  const restartWith = async (count: number) => {
    await expect.poll(() => signals.at(-1)?.aborted).toBe(false);
    await operator(service).pause('export', 'ada');
    await expect.poll(() => signals.at(-1).aborted).toBe(true);
    await expect.poll(starts).toSatisfy(([it]) => it.starts <= 1);
    await db.sql('UPDATE waybill.job SET starts = $1', [count]);
    await operator(service).resume('export', 'ada');
  };

  await restartWith(1);
  await restartWith(2);
  await expect.poll(() => signals.length).toBeGreaterThanOrEqual(3);
  await service.enqueue(Plain, { key: 'b', n: 0 });

  await expect.poll(() => db.applied('b')).toEqual([0]);
  await expect.poll(starts).toEqual([{ starts: 0 }]);
  isOver = true;
  await db.drained();
});
