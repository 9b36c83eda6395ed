// A request's key and its first write commit together or not at all, however the handler writes.
import { defineJob, Jobs } from '@app/platform/jobs';
import { NotFoundException } from '@nestjs/common';
import { QueryFailedError, type QueryRunner } from 'typeorm';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { gate, Sale, useShop } from './support.js';

const shop = useShop();
const INSERT = "INSERT INTO sale (item) VALUES ('pen')";
const pen = () => ({ item: 'pen' });

async function withRunner(work: (runner: QueryRunner) => Promise<unknown>) {
  const runner = shop.db.createQueryRunner();
  await work(runner).finally(() => runner.release());
}

const undone = (work: (tx) => Promise<unknown>) => async (tx) => {
  await work(tx);
  throw new Error('Undo');
};

const WRITES: Record<string, () => Promise<unknown>> = {
  'dataSource.transaction': () => shop.db.transaction((tx) => tx.insert(Sale, pen())),
  'a serializable transaction': () =>
    shop.db.manager.transaction('SERIALIZABLE', (tx) => tx.insert(Sale, pen())),
  'a nested transaction': () =>
    shop.db.transaction((tx) => tx.transaction((inner) => inner.insert(Sale, pen()))),
  'repository.save': () => shop.db.getRepository(Sale).save(pen()),
  'repository.insert': () => shop.db.getRepository(Sale).insert(pen()),
  'a query builder': () => shop.db.createQueryBuilder().insert().into(Sale).values(pen()).execute(),
  'dataSource.query': () => shop.db.query(INSERT),
  'a SELECT that writes': () =>
    shop.db.query(`WITH it AS (${INSERT} RETURNING id) SELECT '; COMMIT' FROM it`),
  'a DO block': () => shop.db.query(`DO $$ BEGIN ${INSERT}; END $$`),
  'a runner': () => withRunner((runner) => runner.query(INSERT)),
  "a runner's transaction": () =>
    withRunner(async (runner) => {
      await runner.startTransaction();
      await runner.query(INSERT);
      await runner.commitTransaction();
    }),
  'BEGIN and COMMIT as text, not awaited in turn': () =>
    withRunner((runner) => Promise.all(['begin', INSERT, 'commit;'].map((it) => runner.query(it)))),
  "a transaction under a role that cannot use the library's tables": () =>
    shop.db.transaction(async (tx) => {
      await tx.query(INSERT);
      await tx.query('SET LOCAL ROLE pg_monitor');
    }),
  'a write after a statement that no transaction may hold': async () => {
    await shop.db.query('VACUUM sale');
    await shop.db.query(INSERT);
  },
  'a write after reads and rollbacks': async () => {
    await shop.db.transaction((tx) => tx.query('SET TRANSACTION READ ONLY; TABLE sale'));
    await shop.db.transaction((tx) => tx.count(Sale));
    await shop.db.transaction(undone((tx) => tx.insert(Sale, pen()))).catch(() => undefined);
    await shop.db.query('SELECT 1 / 0').catch(() => undefined);
    await shop.db.query(INSERT);
  },
};

test.each(Object.entries(WRITES))('the key commits with %s', async (_, write) => {
  shop.work = async () => {
    await write();
    throw new Error('After the commit');
  };
  expect((await shop.ask()).status).toBe(500);
  expect(await shop.ask()).toMatchObject({ status: 410, body: { code: 'GONE', committed: true } });
  expect([shop.runs, await shop.sales()]).toEqual([1, 1]);
  // The same moment, so the same transaction. A savepoint would give the rows different ids.
  const [{ together }] = await shop.db.query(
    'SELECT made = stored_at AS together FROM sale, waybill.request',
  );
  expect(together).toBe(true);
});

test('the key commits with a transaction that only enqueues', async () => {
  const job = defineJob('shop.thank', { schema: z.string(), group: (it) => it });
  shop.work = async () => {
    await shop.db.transaction((tx) => shop.app.get(Jobs).enqueue(tx, job, 'ann'));
    throw new Error('After the commit');
  };
  await shop.ask();
  expect((await shop.ask()).status).toBe(410);
  expect(await shop.db.query('SELECT type FROM waybill.job')).toEqual([{ type: 'shop.thank' }]);
});

test('transactions that run side by side all commit', async () => {
  const all = gate();
  let begun = 0;
  const sell = async (tx) => {
    await tx.insert(Sale, pen());
    if (++begun === 3) all.open();
    await all.pass();
  };
  shop.work = () => Promise.all([1, 2, 3].map(() => shop.db.transaction('REPEATABLE READ', sell)));
  expect((await shop.ask()).status).toBe(201);
  expect(await shop.sales()).toBe(3);
});

test('an error with nothing committed frees the key, for another input too', async () => {
  shop.work = async () => {
    await shop.sales();
    await shop.db.transaction(undone((tx) => tx.insert(Sale, pen()))).catch(() => undefined);
    throw new NotFoundException();
  };
  expect((await shop.ask()).status).toBe(404);
  shop.work = shop.sell;
  expect((await shop.ask({ json: { item: 'ink' } })).status).toBe(201);
  expect(await shop.sales()).toBe(1);
});

test('a commit that Postgres refuses frees the key, and fails as it would with no key', async () => {
  await shop.db.query('CREATE TABLE seat (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)');
  const write = vi.fn(() => shop.db.query('INSERT INTO seat VALUES (1), (1)'));
  shop.work = write;
  expect((await shop.ask()).status).toBe(500);
  expect(write.mock.settledResults[0]?.value).toBeInstanceOf(QueryFailedError);
  shop.work = shop.sell;
  expect((await shop.ask()).status).toBe(201);
});

test('a text that commits among other statements is refused, and says why', async () => {
  shop.work = () => shop.db.query(`BEGIN; ${INSERT}; COMMIT`).catch(({ message }) => message);
  expect((await shop.ask()).body).toMatch('Use dataSource.transaction()');
  expect(await shop.sales()).toBe(0);
});

test('of a write that outlives its failed request, and the repeat, only one commits', async () => {
  const late = gate();
  let straggler!: Promise<unknown>;
  shop.work = () => {
    straggler = late.pass().then(() => shop.db.query(INSERT));
    throw new Error('Timed out');
  };
  await shop.ask();
  shop.work = shop.sell;
  const repeat = await shop.ask();
  late.open();
  await expect(straggler).rejects.toThrow('Idempotency-Key');
  expect([repeat.status, await shop.sales()]).toEqual([201, 1]);
  expect((await shop.ask()).body).toEqual(repeat.body);
});
