// Atomic: a nested transaction undoes its own work and no other, whatever runs beside it.
import { expect, test } from 'vitest';
import { apply, gate, LONG_WAIT, on, range, startService, stepJob } from './support.js';

const Step = stepJob();
const Patient = stepJob(LONG_WAIT);

test.for(['a job', 'a request'])(
  'in %s, nested transactions side by side undo only their own work',
  async (place) => {
    const Next = stepJob({}, 'next');
    const work = (tx) => {
      const manager = place === 'a job' ? dataSource.manager : tx;
      const write = async (n) => {
        await apply(manager, { key: 'row', n });
        await jobs.enqueue(manager, Next, { key: 'job', n });
      };
      const nested = (n) =>
        manager.transaction(async () => {
          await write(n);
          await Promise.allSettled([undone(n + 100), manager.transaction(() => write(n + 10))]);
          if (n % 2 === 1) throw new Error('odd');
        });
      // Its other branch goes on after the rollback.
      const undone = (n) =>
        manager.transaction(() =>
          Promise.all([write(n).then(() => write(n)), Promise.reject(new Error('undone'))]),
        );
      const beside = async () => {
        for (const n of range(5)) await write(20 + n);
      };
      return Promise.allSettled([...range(4).map(nested), beside(), undone(100)]);
    };
    const { db, dataSource, jobs, enqueue } = await startService([
      on(Step, (_, job) => job.transaction(work)),
      on(Next),
    ]);

    await (place === 'a job' ? enqueue(Step, { key: 'a', n: 0 }) : dataSource.transaction(work));

    await db.drained();
    for (const key of ['row', 'job']) {
      expect((await db.applied(key)).toSorted((a, b) => a - b)).toEqual([
        0, 2, 10, 12, 20, 21, 22, 23, 24,
      ]);
    }
  },
);

test('a transaction that fails beside an open nested one leaves nothing on its connection', async () => {
  const { db, dataSource } = await startService([], { env: { DATABASE_POOL_SIZE: '1' } });
  const opened = gate();
  const nested = async (tx) => {
    opened.open();
    for (const n of range(20)) await apply(tx, { key: 'a', n });
  };

  const failing = dataSource.transaction(async (tx) => {
    await apply(tx, { key: 'a', n: -1 });
    await Promise.all([tx.transaction(nested), opened.opened.then(() => Promise.reject('no'))]);
  });

  await expect(failing).rejects.toBe('no');
  await dataSource.transaction((tx) => apply(tx, { key: 'a', n: 100 }));
  expect(await db.applied('a')).toEqual([100]);
});

test('a nested transaction may wait for a query from outside it, but not undo it unseen', async () => {
  const handler = on(Patient, ({ key }, job) =>
    job.transaction(async () => {
      const opened = gate();
      const outside = opened.opened.then(() => apply(dataSource, { key, n: 0 }));
      const nested = dataSource.transaction(async () => {
        opened.open();
        await outside;
        if (key === 'undone') throw new Error('caught');
      });
      await nested.catch(() => {});
    }),
  );
  const { db, dataSource, enqueue } = await startService([handler]);

  await enqueue(Patient, [
    { key: 'kept', n: 0 },
    { key: 'undone', n: 0 },
  ]);

  await expect
    .poll(db.failing)
    .toMatchObject([{ key: 'undone', error: expect.stringContaining('queries that ran beside') }]);
  await db.drained(1);
  expect(await db.sql('SELECT key FROM applied')).toEqual([{ key: 'kept' }]);
});

test('a nested transaction gets the isolation level that it asks for, or fails', async () => {
  const handler = on(Patient, ({ key }, job) =>
    job.transaction(key, () =>
      dataSource.transaction('REPEATABLE READ', () => dataSource.query('SELECT')),
    ),
  );
  const { db, dataSource, enqueue } = await startService([handler]);

  await enqueue(
    Patient,
    ['READ COMMITTED', 'SERIALIZABLE'].map((key) => ({ key, n: 0 })),
  );

  await expect.poll(db.failing).toMatchObject([
    {
      key: 'READ COMMITTED',
      error: expect.stringContaining("job.transaction('REPEATABLE READ'"),
    },
  ]);
  await db.drained(1);
});
