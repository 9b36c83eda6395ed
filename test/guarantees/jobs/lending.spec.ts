// Isolated: job types take turns at the service's connections and leave some to requests. A call
// that only waits for one uses neither its timeout nor an attempt.
import { getDataSourceToken, TypeOrmModule } from '@nestjs/typeorm';
import { defineJob } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { Health } from '../../../libs/platform/src/observability/health.js';
import {
  apply,
  gate,
  groups,
  hang,
  on,
  range,
  record,
  startService,
  stepJob,
  testDatabase,
} from './support.js';

/** A job that uses an attempt is a dead letter, where the tests look for it. */
const ONCE = { attempts: 1, whenExhausted: 'skip' } as const;

const typesOf = (name: string, count: number, policy = {}) =>
  range(count).map((at) => stepJob({ ...ONCE, ...policy }, `${name}${at}`, `${name}${at}`));

/** On the default pool, or on an app's own of `poolSize`. */
async function start(controllers, poolSize?: number) {
  const db = await testDatabase();
  const own = poolSize && {
    dataSource: getDataSourceToken(),
    imports: [TypeOrmModule.forRoot({ type: 'postgres', url: db.url, poolSize })],
  };
  const service = await db.start({ controllers, ...own });
  const health = async () => (await service.app.get(Health).report()).checks.connections;
  return { db, health, ...service };
}

/** Side by side, since they mostly wait. */
const onPools = (sizes: (number | undefined)[], scenario: (size?: number) => Promise<void>) =>
  Promise.all(sizes.map((size) => scenario(size)));

async function withRunner(dataSource, work) {
  const runner = dataSource.createQueryRunner();
  return work(runner).finally(() => runner.release());
}

test('busy types finish however their handlers take connections, and requests are answered', () =>
  onPools([undefined, 2], async (poolSize) => {
    const read = (from = dataSource) => from.query('SELECT count(*) FROM applied');
    const writeAnd = (next) => (step, job) => job.transaction((tx) => apply(tx, step).then(next));
    const handlers = [
      writeAnd(() => read()),
      writeAnd(() => withRunner(dataSource, read)),
      writeAnd(() => Promise.all(range(3).map(() => withRunner(dataSource, read)))),
      (step, job) => Promise.all([read(), read()]).then(() => record(step, job)),
      (step, job) => withRunner(dataSource, (it) => read(it).then(() => record(step, job))),
      (step) => dataSource.transaction((tx) => apply(tx, step).then(() => read())),
    ];
    const types = [...typesOf('own', 6), ...typesOf('shared', 2, { commit: 'shared' })];
    const controllers = types.map((type, at) => on(type, handlers[at % 6]));
    const { db, dataSource, enqueue } = await start(controllers, poolSize);
    const each = poolSize ? 5 : 25;

    await Promise.all(types.map((type) => enqueue(type, groups('key', each))));

    await expect.poll(async () => (await read())[0].count).toBe(String(8 * each));
    await db.drained();
    expect(await db.dead()).toEqual([]);
  }));

test('a locked table under many types stops no other work, uses no attempts, and shows in health', () =>
  onPools([undefined, 2, 1], async (poolSize) => {
    const [stuck, [Free]] = [typesOf('stuck', poolSize ? 2 : 50), typesOf('free', 1)];
    const read = (from) => from.query('SELECT FROM guarded');
    const ways = [(_, job) => job.transaction(read), () => read(dataSource)];
    const controllers = [...stuck.map((type, at) => on(type, ways[at % 2])), on(Free)];
    const { db, dataSource, enqueue, health } = await start(controllers, poolSize);
    await db.sql('CREATE TABLE guarded ()');
    const locker = await db.pool.connect();
    try {
      await locker.query('BEGIN; LOCK guarded');
      for (const type of stuck) await enqueue(type, groups('key', 4));
      await expect.poll(() => db.count('pg_locks WHERE NOT granted')).toBeGreaterThan(0);

      await enqueue(Free, groups('free', 20));

      await expect.poll(() => db.count('applied')).toBe(20);
      await expect.poll(health).toMatch(/stuck\d+ .*wait.* held by .*stuck\d+/);
      await dataSource.query('SELECT');
    } finally {
      locker.release(true);
    }
    await db.drained();
    expect(await db.dead()).toEqual([]);
    expect(await health()).toBe('ok');
  }));

test('types that hang outside Postgres with every connection make room for another', () =>
  onPools([undefined, 2], async (poolSize) => {
    const [stuck, [Free]] = [typesOf('stuck', poolSize ? 1 : 20), typesOf('free', 1)];
    let hanging = 0;
    const hangs = (_, job) => job.transaction(() => (hanging++, hang()));
    const controllers = [...stuck.map((type) => on(type, hangs)), on(Free)];
    const { db, enqueue } = await start(controllers, poolSize);
    for (const type of stuck) await enqueue(type, groups('key', 2));
    await expect.poll(() => hanging).toBeGreaterThanOrEqual(poolSize ? 1 : 16);

    await enqueue(Free, groups('free', 20));

    await expect.poll(() => db.count('applied')).toBe(20);
    expect(await db.dead()).toEqual([]);
  }));

test('a type that once waited for a lock goes on, while another keeps the common connections', async () => {
  const [[Slow], [Brief]] = [typesOf('slow', 1, { timeout: '10m' }), typesOf('brief', 1)];
  let [hanging, calls] = [0, 0];
  const { db, enqueue } = await start([
    on(Slow, (_, job) => job.transaction((tx) => (hanging++, tx.query('SELECT pg_sleep(600)')))),
    on(Brief, (step, job) => (calls++, record(step, job))),
  ]);
  await enqueue(Slow, groups('slow', 20));
  await expect.poll(() => hanging).toBeGreaterThanOrEqual(12);
  const locker = await db.pool.connect();
  try {
    await locker.query('BEGIN; LOCK applied');
    await enqueue(Brief, groups('brief', 1));
    await expect.poll(() => calls).toBeGreaterThan(1);
  } finally {
    locker.release(true);
  }

  await expect.poll(() => db.count('applied')).toBe(1);
});

test('slow transactions wait for longer than their timeout, run once, and leave health ok', async () => {
  const [Slow] = typesOf('slow', 1, { timeout: '2s' });
  const seen = { calls: 0, health: new Set() };
  const slow = on(Slow, async (_, job) => {
    seen.calls++;
    await job.transaction((tx) => tx.query('SELECT pg_sleep(0.35)'));
    seen.health.add(await health());
  });
  const { db, enqueue, health } = await start([slow]);

  await enqueue(Slow, groups('key', 100));

  await db.drained();
  expect(await db.dead()).toEqual([]);
  expect(seen).toEqual({ calls: 100, health: new Set(['ok']) });
});

test('a call outwaits the connect timeout while requests hold the pool, and ends at a shutdown', async () => {
  const [Step] = typesOf('step', 1, { timeout: '1s' });
  const [errors, entered] = [[], gate()];
  let calls = 0;
  const waits = on(Step, (step, job) => {
    if (++calls === 3) entered.open();
    const asked = step.key === 'key0' ? dataSource.query('SELECT') : record(step, job);
    return asked.catch((error) => errors.push(error.name));
  });
  const env = { DATABASE_POOL_SIZE: '1', DATABASE_CONNECT_TIMEOUT: '1s' };
  const { db, dataSource, enqueue, app } = await startService([waits], { env });
  const executor = app.get(Executor);
  executor.pause(new Set(['step0']));
  await enqueue(Step, groups('key', 3));

  await withRunner(dataSource, async (runner) => {
    await runner.connect();
    executor.pause(new Set());
    await entered.opened;
    await expect(dataSource.query('SELECT')).rejects.toThrow('timeout exceeded');
    await executor.stop();
    await expect.poll(() => errors).toEqual(range(3).map(() => 'JobLostError'));
  });

  expect(await db.count('waybill.job WHERE attempts = 0')).toBe(3);
  await dataSource.query('SELECT');
});

test("a tenant's transaction does not wait behind those of another", async () => {
  const Mail = defineJob('mail', {
    schema: z.object({ key: z.string(), n: z.number() }),
    group: ({ key }) => key,
    fairBy: ({ key }) => key[0],
  });
  const released = gate();
  let asked = 0;
  const sends = on(Mail, (step, job) => {
    asked++;
    return step.key.startsWith('s') ? record(step, job) : job.transaction(() => released.opened);
  });
  const { db, enqueue } = await start([sends]);
  await enqueue(Mail, groups('large', 90));
  await expect.poll(() => asked).toBe(90);

  await enqueue(Mail, groups('small', 5));

  await db.drained(90);
  released.open();
  await db.drained();
  expect(asked).toBe(95);
});

test('a timeout frees the connection of a query outside the transaction', async () => {
  const [Step] = typesOf('step', 1, { timeout: '500ms' });
  const sleeps = on(Step, () => dataSource.query('SELECT pg_sleep(600)'));
  const { db, dataSource, enqueue } = await start([sleeps], 1);

  await enqueue(Step, groups('key', 2));

  await db.drained();
  expect(await db.dead()).toMatchObject(range(2).map(() => ({ error: 'Timed out after 500ms' })));
  const sleeping = `pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`;
  await expect.poll(() => db.count(sleeping)).toBe(0);
});

test('the event loop turns while a backlog of calls that need no I/O runs', async () => {
  const types = typesOf('quick', 4);
  const counts = { inTurn: 0, most: 0 };
  const count = () => {
    if (counts.inTurn++ === 0) setImmediate(() => (counts.inTurn = 0));
    counts.most = Math.max(counts.most, counts.inTurn);
  };
  const { db, enqueue } = await start(types.map((type) => on(type, count)));

  await Promise.all(types.map((type) => enqueue(type, groups('key', 300))));

  await db.drained();
  expect(counts.most).toBeLessThanOrEqual(128);
});

test("a value that pg cannot write or read is the handler's own error", async () => {
  const circular = { self: {} };
  circular.self = circular;
  const refuse = () => {
    throw new RangeError('Refused');
  };
  const send = (value) => (tx) => tx.query('SELECT $1::text', [value]);
  const raw = (query) => async (tx) => (await tx.queryRunner.connect()).query(query);
  const works = {
    'BigInt first': send({ id: 1n }),
    'BigInt later': (tx) => send(1)(tx).then(() => send([{ id: 1n }])(tx)),
    'BigInt outside': () => withRunner(dataSource, send({ id: 1n })),
    'BigInt raw': raw({ text: 'SELECT $1::text', values: [{ id: 1n }] }),
    circular: send(circular),
    'Refused toPostgres': send({ toPostgres: refuse }),
    'Refused parser': raw({
      text: 'SELECT $1',
      values: [1],
      types: { getTypeParser: () => refuse },
    }),
    caught: (tx, step) => send({ id: 1n })(tx).catch(() => apply(tx, step)),
  };
  const types = [...typesOf('own', 1), ...typesOf('shared', 1, { commit: 'shared' })];
  const handle = (step, job) => job.transaction((tx) => works[step.key](tx, step));
  const controllers = types.map((type) => on(type, handle));
  const { db, dataSource, enqueue } = await start(controllers, 2);

  const keys = Object.keys(works).toReversed();
  for (const type of types)
    await enqueue(
      type,
      keys.map((key) => ({ key, n: 0 })),
    );

  await db.drained();
  expect(await db.applied('caught')).toEqual([0, 0]);
  const dead = await db.dead();
  expect(dead).toHaveLength(14);
  for (const { key, error } of dead) expect(error).toContain(key.split(' ')[0]);
});
