// Under `commit: 'shared'` a job's fate is its own: whatever its neighbours do, it is applied once
// and in order with all that it enqueued, and it uses no attempt for their sake.
import { PermanentError } from '@app/platform/jobs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Line } from '../../../libs/platform/src/jobs/executor/lending/line.js';
import {
  ALL,
  apply,
  gate,
  groups,
  hang,
  on,
  onBatch,
  range,
  startService,
  stepJob,
  testDatabase,
} from './support.js';

const Echo = stepJob({}, 'echo', 'echo');
const echoes = on(Echo, ({ key, n }, job) =>
  job.transaction((tx) => apply(tx, { key: `echo ${key}`, n })),
);

/** One connection for each type, so that all jobs but the first must wait for it. */
const ONE_CONNECTION = { env: { DATABASE_POOL_SIZE: '2' } };

const fine = () => {};

const transactionOf = async (tx) => (await tx.query('SELECT txid_current() AS id'))[0].id;

/**
 * Runs a job for each of `works`, in this order and in one commit. A loaded machine can stall that
 * commit, so it tries until there were just as many `stalls` as the works cause.
 */
async function inOneCommit(
  works: Record<string, (tx, run: number) => unknown>,
  { setUp = '', stalls = 0 } = {},
) {
  const stalled = vi.spyOn(Line.prototype, 'stalled').mockImplementation(fine);
  const Shared = stepJob({ commit: 'shared', attempts: 1, whenExhausted: 'skip' });
  const keys = Object.keys(works);
  let commits: Record<string, string[]>;
  let entered: ReturnType<typeof gate>[];
  const handler = on(Shared, async ({ key, n }, job) => {
    await entered[n - 1]?.opened;
    const result = job.transaction(async (tx) => {
      await entered.at(-1).opened;
      const run = commits[key].push(await transactionOf(tx));
      await apply(tx, { key, n });
      await service.jobs.enqueue(tx, Echo, { key, n });
      await works[key](tx, run);
    });
    entered[n].open();
    await result;
  });
  const service = await startService([handler, echoes], ONE_CONNECTION);
  const { db, enqueue } = service;
  await db.sql(setUp);
  const tryOnce = async () => {
    stalled.mockClear();
    await db.sql('TRUNCATE applied, waybill.dead_job');
    commits = Object.fromEntries(keys.map((key) => [key, []]));
    entered = keys.map(() => gate());
    await enqueue(
      Shared,
      keys.map((key, n) => ({ key, n })),
    );
    await db.drained();
    const isShared = new Set(keys.map((key) => commits[key][0])).size === 1;
    return isShared && stalled.mock.calls.length === stalls;
  };
  for (let tries = 1; !(await tryOnce()); tries++) expect(tries).toBeLessThan(10);
  const applied = (await db.sql('SELECT key FROM applied ORDER BY key')).map(({ key }) => key);
  const dead = Object.fromEntries((await db.dead()).map(({ key, error }) => [key, error]));
  const runs = Object.fromEntries(keys.map((key) => [key, commits[key].length]));
  return { applied, dead, runs };
}

const CHILD = `
  CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES child DEFERRABLE INITIALLY DEFERRED)`;
const orphan = (tx) => tx.query('INSERT INTO child VALUES (1, 2)');

test('a job that throws is undone with what it enqueued, and the one before it runs only once', async () => {
  const result = await inOneCommit({ a: fine, b: () => Promise.reject(new Error('own')) });
  expect(result).toEqual({ applied: ['a', 'echo a'], dead: { b: 'own' }, runs: { a: 1, b: 1 } });
});

test('a swallowed SQL error fails its own job', async () => {
  const result = await inOneCommit({ a: fine, b: (tx) => tx.query('SELECT 1 / 0').catch(fine) });
  expect(result).toEqual({
    applied: ['a', 'echo a'],
    dead: { b: expect.stringContaining('An SQL error was caught') },
    runs: { a: 1, b: 1 },
  });
});

test('when the commit fails, each job runs again alone, and only the one at fault fails', async () => {
  const result = await inOneCommit({ a: fine, b: orphan }, { setUp: CHILD });
  expect(result).toEqual({
    applied: ['a', 'echo a'],
    dead: { b: expect.stringContaining('foreign key') },
    runs: { a: 2, b: 2 },
  });
});

test('a failure that rests on writes which never commit does not count', async () => {
  const refuseChildren = async (tx) => {
    if ((await tx.query('SELECT FROM child')).length > 0) throw new PermanentError('taken');
  };
  const { applied, dead } = await inOneCommit({ a: orphan, b: refuseChildren }, { setUp: CHILD });
  expect(applied).toEqual(['b', 'echo b']);
  expect(Object.keys(dead)).toEqual(['a']);
});

test('a job that hangs lets go of those before it, long before its timeout', async () => {
  const result = await inOneCommit(
    { a: fine, b: (_tx, run) => run === 1 && hang() },
    { stalls: 1 },
  );
  expect(result).toMatchObject({ applied: ['a', 'b', 'echo a', 'echo b'], dead: {} });
});

test('job.transaction resolves, and subscribers hear of it, only after the commit', async () => {
  const Shared = stepJob({ commit: 'shared' });
  const seen = [];
  const handler = on(Shared, async (step, job) => {
    await job.transaction((tx) => apply(tx, Object.assign(tx.queryRunner.data, step)));
    seen.push(...(await db.applied(step.key)));
  });
  const { db, dataSource, enqueue } = await startService([handler], {
    env: { DATABASE_POOL_SIZE: '3' },
  });
  dataSource.subscribers.push({
    async afterTransactionCommit({ queryRunner }) {
      const { key } = queryRunner.data;
      if (!key) return;
      await queryRunner.query('SELECT');
      seen.push(...(await db.applied(key)));
    },
  });

  await enqueue(Shared, groups('k', 40));

  await expect.poll(() => seen).toEqual(range(80).map(() => 0));
});

test('a batch handler cannot ask for it', () => {
  expect(() => onBatch(stepJob({ commit: 'shared' }))).toThrow('has one commit already');
});

/** What a job does in its transaction. Those that are `atFault` do it every time, the others once. */
const DEEDS = {
  none: { act: fine },
  nests: { act: (tx) => tx.transaction((it) => it.query('SELECT 1 / 0')).catch(fine) },
  throws: { atFault: true, act: () => Promise.reject(new Error('own')) },
  swallows: { atFault: true, act: (tx) => tx.query('SELECT 1 / 0').catch(fine) },
  breaksConstraint: { atFault: true, act: orphan },
  timesOut: { atFault: true, act: hang },
  losesConnection: { act: (tx) => tx.query('SELECT pg_terminate_backend(pg_backend_pid())') },
  deadlocks: {
    async act(tx, n: number) {
      const lock = (id: number) =>
        tx.query('SELECT pg_advisory_xact_lock($1), pg_sleep(0.01)', [id]);
      await lock(n % 2);
      await lock(1 - (n % 2));
    },
  },
  losesLease: {
    act: (_tx, _n, db) => db.sql(`UPDATE waybill.instance SET expires_at = 'epoch'`),
  },
};
const WEIGHTS = { none: 150, nests: 6, throws: 8, swallows: 4, breaksConstraint: 3, deadlocks: 12 };
const deed = fc.oneof(
  ...Object.keys(DEEDS).map((name) => ({
    weight: WEIGHTS[name] ?? 1,
    arbitrary: fc.constant(name),
  })),
);

test('two instances agree with the model, whatever neighbours do', async () => {
  const plans = fc.sample(
    fc.array(fc.array(deed, { minLength: 3, maxLength: 3 }), { minLength: 40, maxLength: 40 }),
    { seed: 20_261_228, numRuns: 6, unbiased: true },
  );
  expect(new Set(plans.flat(2))).toEqual(new Set(Object.keys(DEEDS)));

  // A type for each plan, since one whose jobs have held each other up stops sharing for a while.
  const policy = { commit: 'shared', attempts: 1, whenExhausted: 'skip', timeout: '8s' } as const;
  const types = plans.map((_, at) => stepJob(policy, `plan${at}`));
  const acted = new Set<string>();
  const sharers = new Map<string, number>();
  const handle = ({ key, n, note }, job) =>
    job.transaction(async (tx) => {
      const id = await transactionOf(tx);
      sharers.set(id, (sharers.get(id) ?? 0) + 1);
      await apply(tx, { key, n });
      await instances
        .find((it) => it.dataSource === tx.connection)
        .jobs.enqueue(tx, Echo, { key, n });
      const isFirst = acted.size < acted.add(job.id).size;
      if (isFirst || DEEDS[note].atFault) await DEEDS[note].act(tx, n + acted.size, db);
    });
  const db = await testDatabase();
  await db.sql(
    `${CHILD}; ALTER DATABASE ${new URL(db.url).pathname.slice(1)} SET deadlock_timeout = 50`,
  );
  const controllers = [...types.map((type) => on(type, handle)), echoes];
  const options = { controllers, env: { DATABASE_POOL_SIZE: '6' } };
  const instances = [
    await db.start({ ...options, origins: ALL.slice(0, 50) }),
    await db.start({ ...options, origins: ALL.slice(50) }),
  ];

  const expected = { applied: {}, dead: [] };
  for (const [at, plan] of plans.entries()) {
    const steps = plan.flatMap((deeds, group) =>
      deeds.map((note, n) => ({ key: `${at}-${group}`, n, note })),
    );
    for (const { key, n, note } of steps) {
      if (DEEDS[note].atFault) expected.dead.push(`${key} ${n}`);
      else for (const name of [key, `echo ${key}`]) (expected.applied[name] ??= []).push(n);
    }
    await instances[at % 2].enqueue(types[at], steps);
    const isHanging = `type = 'plan${at}' AND group_key IN (SELECT group_key FROM waybill.job WHERE payload LIKE '%timesOut%')`;
    await expect
      .poll(() => db.count(`waybill.job WHERE type = 'plan${at}' AND NOT (${isHanging})`))
      .toBe(0);
  }
  await db.drained();

  const rows = await db.sql(
    'SELECT key, array_agg(n ORDER BY seq) AS ns FROM applied GROUP BY key',
  );
  expect(Object.fromEntries(rows.map(({ key, ns }) => [key, ns]))).toEqual(expected.applied);
  const dead = (await db.dead()).map(({ key, payload }) => `${key} ${payload.n}`);
  expect(new Set(dead)).toEqual(new Set(expected.dead));
  expect(dead).toHaveLength(expected.dead.length);
  expect([...sharers.values()].filter((count) => count > 1).length).toBeGreaterThan(10);
});
