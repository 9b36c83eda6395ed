// Once in the database: inside `job.transaction`, the service's data source and its repositories
// use the job's transaction, and never another job's.
import { defineLoader } from '@app/platform/graphql';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Applied } from './applied.entity.js';
import { apply, gate, groups, LONG_WAIT, on, onBatch, startService, stepJob } from './support.js';

const Step = stepJob();
const Patient = stepJob(LONG_WAIT);
const XID = 'SELECT pg_current_xact_id()::text AS id';

async function start(controllers, env = {}) {
  const service = await startService(controllers, { entities: [Applied], env });
  return { ...service, rows: service.dataSource.getRepository(Applied) };
}

test('each way to write joins the transaction, so two failures leave one write', async () => {
  const ways = {
    insert: (row) => rows.insert(row),
    save: (row) => rows.save({ ...row }),
    query: (row) => apply(dataSource, row),
    'manager query': (row) => apply(dataSource.manager, row),
    'new manager': (row) => dataSource.createEntityManager().save(Applied, { ...row }),
    'tagged sql': ({ key, n }) =>
      dataSource.sql`INSERT INTO applied (key, n) VALUES (${key}, ${n})`,
    builder: (row) => dataSource.createQueryBuilder().insert().into(Applied).values(row).execute(),
    'older builder': (row, older) => older.insert().values(row).execute(),
    transaction: (row) => dataSource.transaction(() => rows.insert(row)),
    'not awaited': (row) => void rows.save({ ...row }).catch(() => {}),
    remove: async (row) => {
      await rows.remove(await rows.save({ ...row, n: -1 }));
      await rows.insert(row);
    },
    enqueue: (row) => jobs.enqueue(rows.manager, Next, row),
  };
  const Next = stepJob({}, 'next');
  const handler = on(Step, ({ key }, job) => {
    const older = rows.createQueryBuilder();
    return job.transaction(async () => {
      await ways[key]({ key, n: job.attempt }, older);
      if (job.attempt < 3) throw new Error('not yet');
    });
  });
  const { db, dataSource, rows, jobs, enqueue } = await start([handler, on(Next)]);
  const keys = Object.keys(ways);

  await enqueue(
    Step,
    keys.map((key) => ({ key, n: 0 })),
  );

  await db.drained();
  expect(await db.sql('SELECT key, n FROM applied ORDER BY key COLLATE "C"')).toEqual(
    keys.toSorted().map((key) => ({ key, n: 3 })),
  );
});

test('a query runner has a connection of its own, and so has what comes before', async () => {
  const handler = on(Step, async (_, job) => {
    await rows.insert({ key: 'before', n: job.attempt });
    await job.transaction(async () => {
      const runner = dataSource.createQueryRunner();
      await runner.manager.save(Applied, { key: 'runner', n: job.attempt });
      await runner.release();
      if (job.attempt < 2) throw new Error('not yet');
    });
  });
  const { db, dataSource, rows, enqueue } = await start([handler]);

  await enqueue(Step, { key: 'a', n: 0 });

  await db.drained();
  expect([await db.applied('before'), await db.applied('runner')]).toEqual([
    [1, 2],
    [1, 2],
  ]);
});

test.for([
  ['jobs at once', {}, on],
  ['shared commits', { commit: 'shared' }, on],
  ['batches', { batch: 7 }, onBatch],
] as const)('with %s, no query runs in the transaction of another', async ([, policy, handle]) => {
  const Busy = stepJob(policy);
  // Unlike the id of a transaction, a setting tells the jobs of a shared commit apart.
  const WHOSE = "SELECT current_setting('test.call') AS call";
  const whose = defineLoader(z.string(), async (db, keys) => {
    const [{ call }] = await db.query(WHOSE);
    return new Map(keys.map((key) => [key, call]));
  });
  const failed = new Set();
  const strays = [];
  let calls = 0;
  let shared;
  const handler = handle(Busy, (payload, job) =>
    job.transaction(async (tx) => {
      const call = String(calls++);
      await tx.query("SELECT set_config('test.call', $1, true)", [call]);
      shared ??= dataSource.createQueryBuilder().select('call').from(`(${WHOSE})`, 'it');
      const seen = await Promise.all([
        whose.load(dataSource.manager, 'key'),
        rows.query(WHOSE).then(([row]) => row.call),
        shared
          .clone()
          .getRawOne()
          .then((row) => row.call),
        dataSource.transaction(() => whose.load(dataSource.manager, 'key')),
      ]);
      strays.push(...seen.filter((it) => it !== call));
      for (const { key, n } of [payload].flat()) {
        await rows.save({ key, n });
        if (!key.endsWith('3') || failed.has(key)) continue;
        failed.add(key);
        throw new Error('once');
      }
    }),
  );
  // Fewer connections than jobs, which would deadlock if a repository took a second one.
  const { db, dataSource, rows, enqueue } = await start([handler], { DATABASE_POOL_SIZE: '4' });

  await enqueue(Busy, groups('g', 120));

  await db.drained();
  expect(strays).toEqual([]);
  expect(failed.size).toBe(12);
  expect(
    await db.sql('SELECT count(*)::int, count(DISTINCT key)::int AS keys FROM applied'),
  ).toEqual([{ count: 120, keys: 120 }]);
});

test('jobs that share a commit reach it through repositories too', async () => {
  const Shared = stepJob({ commit: 'shared' });
  const ids = new Set();
  const handler = on(Shared, (_, job) =>
    job.transaction(async () => void ids.add((await rows.query(XID))[0].id)),
  );
  const { db, rows, enqueue } = await start([handler], { DATABASE_POOL_SIZE: '2' });

  await enqueue(Shared, groups('g', 100));

  await db.drained();
  expect(ids.size).toBeLessThan(100);
});

test('a promise that outlives its transaction can read, and writes only if that committed', async () => {
  const Brief = stepJob({ ...LONG_WAIT, timeout: '2s' }, 'brief');
  const later = gate();
  const outcomes = {};
  const linger = async (key) => {
    await later.opened;
    const read = await rows.countBy({ key: 'neighbour' });
    const wrote = await rows.save({ key, n: 0 }).then(Boolean, (error) => error.message);
    outcomes[key] = { read, wrote };
  };
  const ends = {
    commits: () => void linger('commits'),
    throws: () => Promise.all([linger('throws'), Promise.reject(new Error('no'))]),
    'undoes a savepoint': () =>
      dataSource
        .transaction(() => Promise.all([linger('undoes a savepoint'), Promise.reject(new Error())]))
        .catch(() => {}),
    neighbour: async () => {
      await rows.insert({ key: 'neighbour', n: 0 });
      later.open();
      await expect.poll(() => Object.keys(outcomes)).toHaveLength(4);
      throw new Error('no');
    },
  };
  const { db, dataSource, rows, enqueue } = await start([
    on(Patient, ({ key }, job) => job.transaction(async () => ends[key]())),
    on(Brief, (_, job) => job.transaction(() => linger('times out'))),
  ]);
  await enqueue(Brief, { key: 'times out', n: 0 });
  await enqueue(
    Patient,
    ['commits', 'throws', 'undoes a savepoint'].map((key) => ({ key, n: 0 })),
  );
  await expect.poll(db.failing).toHaveLength(2);
  await db.drained(2);

  await enqueue(Patient, { key: 'neighbour', n: 0 });

  await expect.poll(db.failing).toHaveLength(3);
  const refused = { read: 0, wrote: expect.stringContaining('has not committed') };
  expect(outcomes).toEqual({
    commits: { read: 0, wrote: true },
    throws: refused,
    'times out': refused,
    'undoes a savepoint': refused,
  });
  expect(await db.sql('SELECT key FROM applied')).toEqual([{ key: 'commits' }]);
});

test("TypeORM's cache keeps nothing that a job has read in its transaction", async () => {
  const stored = [];
  const cache = {
    connect: async () => {},
    disconnect: async () => {},
    getFromCache: async () => undefined,
    storeInCache: async ({ identifier }) => void stored.push(identifier),
  };
  const read = (id) => dataSource.manager.find(Applied, { cache: { id, milliseconds: 60_000 } });
  const handler = on(Step, async (_, job) => {
    await read('before');
    await job.transaction(() => read('inside'));
  });
  const typeorm = { cache: { provider: () => cache } };
  const { db, dataSource, enqueue } = await startService([handler], {
    entities: [Applied],
    typeorm,
  });

  await enqueue(Step, { key: 'a', n: 0 });

  await db.drained();
  expect(stored).toEqual(['before']);
});
