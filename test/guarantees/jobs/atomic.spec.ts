// Atomic: a state change, the jobs it enqueues and the messages it publishes commit together or
// not at all.
import { defineTopic } from '@app/platform/topic';
import { Outbox } from '@app/platform/kafka';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { apply, LONG_WAIT, on, range, startService, stepJob, steps } from './support.js';

const Step = stepJob();

test('a job exists if and only if its transaction commits', async () => {
  const { db, dataSource, jobs, enqueue } = await startService([on(Step)]);

  const rolledBack = dataSource.transaction(async (tx) => {
    await jobs.enqueue(tx, Step, { key: 'a', n: 0 });
    await jobs.enqueue(tx, Step, { key: 'a', n: 1 }, { delay: '1h' });
    throw new Error('changed my mind');
  });
  await expect(rolledBack).rejects.toThrow('changed my mind');
  await enqueue(Step, { key: 'a', n: 2 });

  await db.drained();
  expect(await db.applied('a')).toEqual([2]);
  expect(await db.count('waybill.delayed_job')).toBe(0);
});

test('a state change is undone if its jobs cannot be stored', async () => {
  const { db, dataSource, jobs } = await startService([on(Step)]);
  await db.sql(`ALTER TABLE waybill.job ADD CONSTRAINT disk_full CHECK (false)`);

  const change = dataSource.transaction(async (tx) => {
    await apply(tx, { key: 'state', n: 0 });
    await jobs.enqueue(tx, Step, { key: 'a', n: 0 });
  });

  await expect(change).rejects.toThrow('disk_full');
  expect(await db.applied('state')).toEqual([]);
});

test('an enqueue vanishes with its savepoint, and those around it stay', async () => {
  const { db, dataSource, jobs } = await startService([on(Step)]);
  const add = (tx, n) => jobs.enqueue(tx, Step, { key: 'a', n });

  await dataSource.transaction(async (tx) => {
    await add(tx, 0);
    await tx.transaction((kept) => add(kept, 1));
    const undone = tx.transaction(async (outer) => {
      await add(outer, 2);
      await outer.transaction((released) => add(released, 3));
      throw new Error('undo');
    });
    await expect(undone).rejects.toThrow('undo');
    await add(tx, 4);
  });

  await db.drained();
  expect(await db.applied('a')).toEqual([0, 1, 4]);
});

test("a handler's writes, jobs and messages commit with the end of its job", async () => {
  const topic = defineTopic('steps', { schema: z.object({ n: z.number() }), key: () => 'key' });
  const First = stepJob({}, 'first');
  const first = on(First, (step, job) =>
    job.transaction(async (tx) => {
      await apply(tx, { key: 'state', n: job.attempt });
      await jobs.enqueue(tx, Step, { key: 'next', n: job.attempt });
      await app.get(Outbox).publish(tx, topic, { n: job.attempt });
      if (job.attempt < 3) throw new Error('not yet');
    }),
  );
  // No relay runs here, so the message stays in the outbox.
  const { db, app, jobs, enqueue } = await startService([first, on(Step)], { publishes: [topic] });

  await enqueue(First, { key: 'a', n: 0 });

  await expect.poll(() => db.applied('next')).toEqual([3]);
  expect(await db.applied('state')).toEqual([3]);
  expect(await db.sql('SELECT payload FROM waybill.job')).toEqual([{ payload: '{"n":3}' }]);
});

test('when one of several parallel branches throws, the others write nothing', async () => {
  const branches = (tx) =>
    Promise.all([
      (async () => {
        for (const step of steps('stray', 20)) await apply(tx, step);
      })(),
      apply(tx, { key: 'stray', n: -1 }).then(() => Promise.reject(new Error('one branch'))),
    ]);
  const Branching = stepJob(LONG_WAIT);
  const { db, dataSource, enqueue, stop } = await startService([
    on(Branching, (step, job) => job.transaction(branches)),
  ]);

  for (const _ of range(3)) {
    await expect(dataSource.transaction(branches)).rejects.toThrow('one branch');
  }
  await enqueue(Branching, { key: 'a', n: 0 });

  await expect.poll(db.failing).toMatchObject([{ error: 'one branch' }]);
  await stop();
  expect(await db.applied('stray')).toEqual([]);
});

test('enqueue refuses at once what it could not store or run', async () => {
  const { db, dataSource, jobs, enqueue } = await startService([on(Step)]);
  const step = { key: 'a', n: 0 };
  const ended = await dataSource.transaction(async (tx) => tx);

  await expect(jobs.enqueue(dataSource.manager, Step, step)).rejects.toThrow('open transaction');
  await expect(jobs.enqueue(ended, Step, step)).rejects.toThrow('open transaction');
  await expect(enqueue(Step, { key: 'a', n: '0' })).rejects.toThrow(/"step": n: .*expected number/);
  await expect(enqueue(Step, { key: '', n: 0 })).rejects.toThrow(
    'group of job "step" must be text',
  );
  await expect(enqueue(Step, { ...step, note: 'x'.repeat(1e6) })).rejects.toThrow(
    'limit is 1000000',
  );
  await expect(enqueue(Step, step, { delay: '5' })).rejects.toThrow('"5" is not a duration');
  expect(await db.count('applied')).toBe(0);
});
