// A type has one timer for each key, and one that is cancelled or replaced never fires.
import { defineJob, PermanentError } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { apply, gate, on, onBatch, range, record, startService, stepJob } from './support.js';

const Timer = stepJob({}, 'timer');
const Step = stepJob();
const LATER = { delay: '1h', key: 'k' } as const;

async function start(controller = on(Timer)) {
  const service = await startService([controller, on(Step)]);
  const { db, dataSource, jobs } = service;
  return {
    ...service,
    cancel: (key: string) => dataSource.transaction((tx) => jobs.cancel(tx, Timer, key)),
    delayed: async () =>
      (await db.sql('SELECT payload FROM waybill.delayed_job ORDER BY seq')).map(
        ({ payload }) => JSON.parse(payload).n,
      ),
    /** Waits until every timer that is due has joined its group. */
    joined: () => expect.poll(() => db.count('waybill.delayed_job WHERE due_at <= now()')).toBe(0),
  };
}

test('a timer is replaced, kept or cancelled by its type and key, with the transaction', async () => {
  const { db, enqueue, dataSource, jobs, cancel, delayed } = await start();
  const step = (n: number) => ({ key: `group ${n}`, n });

  await enqueue(Timer, step(1), LATER);
  await enqueue(Step, step(2), LATER);
  await enqueue(Timer, step(3), { ...LATER, key: 'other "\0\ud800'.repeat(1000) });
  await enqueue(Timer, [step(4), step(5)], LATER);
  await enqueue(Timer, step(6), { ...LATER, existing: 'keep' });
  expect(await delayed()).toEqual([2, 3, 5]);

  await dataSource.transaction(async (tx) => {
    const undone = tx.transaction(async (inner) => {
      await jobs.cancel(inner, Timer, 'k');
      throw new Error('undone');
    });
    await expect(undone).rejects.toThrow('undone');
    await jobs.cancel(tx, Step, 'k');
    await jobs.enqueue(tx, Step, step(7), { ...LATER, existing: 'keep' });
    await jobs.enqueue(tx, Step, step(8), { ...LATER, existing: 'keep' });
  });
  expect(await delayed()).toEqual([3, 5, 7]);

  const [Remind, order] = [Timer, { id: 'order', ...step(0) }];
  await dataSource.transaction(async (tx) => {
    await jobs.enqueue(tx, Remind, order, { delay: '1d', key: order.id });
    await jobs.cancel(tx, Remind, order.id);
  });
  await cancel('k');
  await cancel('unknown');
  expect(await delayed()).toEqual([3, 7]);

  const Renamed = defineJob('renamed', {
    formerNames: ['step'],
    schema: Step.codec.schema,
    group: () => 'a',
  });
  await enqueue(Renamed, step(9), { ...LATER, existing: 'keep' });
  expect(await delayed()).toEqual([3, 7]);
  await enqueue(Renamed, step(10), LATER);
  expect(await delayed()).toEqual([3, 10]);

  const at = new Date('2031-03-01T08:00:00.123Z');
  await Promise.all(range(20).map((n) => enqueue(Timer, step(n), { at, key: 'raced' })));
  expect(
    await db.sql(`SELECT due_at FROM waybill.delayed_job WHERE due_at > '2031-01-01'`),
  ).toEqual([{ due_at: at }]);

  for (const [options, message] of [
    [{ at, delay: '1s' }, 'give it "delay" or "at", and not both'],
    [{ at: new Date('soon') }, '"at" must be a Date in the years 1 to 9999, not Invalid Date'],
    [{ key: '' }, 'The key of job "timer" must be text, not ""'],
    [{ existing: 'keep' }, '"existing" needs a "key"'],
  ] as const) {
    await expect(enqueue(Timer, step(0), options)).rejects.toThrow(message);
  }
});

test.for([
  ['one at a time', on],
  ['in batches', onBatch],
] as const)('timers that have joined their group can still be changed, %s', async ([, bind]) => {
  const called = [];
  const { db, enqueue, jobs, assign } = await startService(
    [
      bind(Timer, (steps) => void called.push(...[steps].flat().map(({ n }) => n))),
      on(Step, (_, job) =>
        job.transaction(async (tx) => {
          await jobs.cancel(tx, Timer, 'cancelled');
          await jobs.enqueue(tx, Timer, { key: 'a', n: 5 }, { key: 'replaced' });
          await jobs.enqueue(tx, Timer, { key: 'a', n: 6 }, { key: 'kept', existing: 'keep' });
        }),
      ),
    ],
    { origins: [] },
  );
  await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}')`);
  await db.sql(`UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);
  await enqueue(Step, { key: 'a', n: 0 });
  for (const [n, key] of ['cancelled', 'replaced', 'kept', 'untouched'].entries()) {
    await enqueue(Timer, { key: 'a', n: n + 1 }, { key });
  }
  await expect.poll(() => db.count('waybill.job')).toBe(5);

  await db.sql(`DELETE FROM waybill.instance WHERE id = 'other'`);
  assign(range(100));

  await expect.poll(() => called).toEqual([3, 4, 5]);
  await db.drained();
  expect(await db.count('waybill.delayed_job')).toBe(0);
});

test('a timer that its owner has read is not called, even if no word of its end arrives', async () => {
  const called = [];
  const { opened, open } = gate();
  const { db, dataSource } = await startService([
    on(Timer, async ({ n }) => {
      called.push(n);
      await opened;
    }),
  ]);
  // All at once, so that one read finds them.
  await db.sql(`
    INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, timer, payload)
    SELECT gen_random_uuid(), now(), 7, 'default', 'a', 'timer', n,
      format('{"key":"a","n":%s}', n) FROM generate_series(1, 3) AS n`);
  await expect.poll(() => called).toEqual([1]);

  await dataSource.query("DELETE FROM waybill.job WHERE timer = '2'");
  open();

  await db.drained();
  expect(called).toEqual([1, 3]);
});

test('a running timer that is cancelled cannot commit, and a blocked one frees its group', async () => {
  const [running, cancelled] = [gate(), gate()];
  const { db, enqueue, cancel, joined } = await start(
    on(Timer, async (step, job) => {
      if (step.key === 'blocked') throw new PermanentError('no');
      running.open();
      await cancelled.opened;
      await record(step, job);
    }),
  );
  for (const key of ['running', 'blocked']) await enqueue(Timer, { key, n: 1 }, { key });
  await joined();
  for (const key of ['running', 'blocked']) await enqueue(Step, { key, n: 2 });
  await running.opened;
  await expect.poll(db.failing).toMatchObject([{ key: 'blocked', blocked: true }]);

  await Promise.all([cancel('running'), cancel('blocked')]);
  cancelled.open();

  await db.drained();
  expect([await db.applied('running'), await db.applied('blocked')]).toEqual([[2], [2]]);
  expect(await db.dead()).toEqual([]);
});

test("a timer's handler can set its own key again", async () => {
  const { db, enqueue, jobs } = await start(
    on(Timer, ({ key, n }, job) =>
      job.transaction(async (tx) => {
        await apply(tx, { key, n });
        const existing = n === 1 ? 'keep' : 'replace';
        if (n < 3) await jobs.enqueue(tx, Timer, { key, n: n + 1 }, { key, existing });
        else await jobs.cancel(tx, Timer, key);
      }),
    ),
  );

  await enqueue(Timer, { key: 'a', n: 1 }, { key: 'a', at: new Date(0) });

  await expect.poll(() => db.applied('a')).toEqual([1, 2, 3]);
});

test('a timer that joins its group behind the snapshot of its replacement does not fire', async () => {
  const { db, dataSource, enqueue, jobs, joined } = await start(
    on(Timer, () => Promise.reject(new PermanentError('It stays in its group'))),
  );
  await enqueue(Timer, { key: 'a', n: 1 }, LATER);

  const replacing = dataSource.transaction('REPEATABLE READ', async (tx) => {
    await tx.query('SELECT FROM waybill.delayed_job');
    await db.sql('UPDATE waybill.delayed_job SET due_at = now()');
    await joined();
    await jobs.enqueue(tx, Timer, { key: 'a', n: 2 }, LATER);
  });

  await expect(replacing).rejects.toThrow('could not serialize access');
});
