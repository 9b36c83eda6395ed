// A failure of Postgres is not the job's: it uses no attempt. What the handler does wrong still counts.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Reporter } from '../../../libs/platform/src/jobs/executor/reporter.js';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import {
  apply,
  databaseOf,
  databaseWithRole,
  gate,
  groups,
  logged,
  on,
  onBatch,
  range,
  record,
  sql,
  startService,
  stepJob,
  testDatabase,
} from './support.js';

/** With one attempt, a job that used it would be a dead letter. */
const ONCE = { attempts: 1, whenExhausted: 'skip' } as const;
const Single = stepJob(ONCE, 'single');
const Batched = stepJob({ ...ONCE, concurrency: 1 }, 'batched');

let server: PostgresServer;
let directory: string;

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-postgres-'));
  const settings = { max_connections: 30, fsync: 'off' };
  server = new PostgresServer({ directory, port: await freePort(), settings });
  await server.start();
});

afterAll(() => server.kill().then(() => rm(directory, { recursive: true })));

const END_SERVICE_SESSIONS = `
  SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
  WHERE application_name = 'waybill service' AND datname = current_database()`;

async function setReadOnly(db, value: 'on' | 'off') {
  await db.sql(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
  await db.sql('SELECT pg_reload_conf()');
  await expect
    .poll(() => db.sql('SHOW transaction_read_only'))
    .toEqual([{ transaction_read_only: value }]);
}

/** Each begins an outage, and returns what ends it. */
const OUTAGES = {
  async 'is at max_connections'({ db, url }) {
    const hogs: pg.Client[] = [];
    const fill = async () => {
      const hog = new pg.Client(url);
      const [{ status }] = await Promise.allSettled([hog.connect()]);
      if (status === 'rejected') return;
      hogs.push(hog);
      await fill();
    };
    await fill();
    await db.sql(END_SERVICE_SESSIONS);
    await fill();
    return () => Promise.all(hogs.map((hog) => hog.end()));
  },
  async "is at the role's limit"({ db, role }) {
    await db.sql(`ALTER ROLE ${role} CONNECTION LIMIT 0`);
    await db.sql(END_SERVICE_SESSIONS);
    return () => db.sql(`ALTER ROLE ${role} CONNECTION LIMIT -1`);
  },
  async 'ends the connections'({ db }) {
    await db.sql(END_SERVICE_SESSIONS);
    return () => {};
  },
  async restarts() {
    await server.stop();
    await server.start();
    return () => {};
  },
  async 'turns read-only'({ db }) {
    await setReadOnly(db, 'on');
    return () => setReadOnly(db, 'off');
  },
  // As after a failover, these connections never become writable again. Only new ones are.
  async 'leaves connections on a read-only server'({ db, dataSource }) {
    const alter = `ALTER DATABASE ${databaseOf(db.url)} SET default_transaction_read_only`;
    await db.sql(`${alter} = on; ${END_SERVICE_SESSIONS}`);
    await expect
      .poll(() => Promise.all(range(6).map(() => dataSource.query('SELECT pg_sleep(0.01)'))))
      .toHaveLength(6);
    await db.sql(`BEGIN READ WRITE; ${alter} = off; COMMIT`);
    return () => {};
  },
};

test.for(Object.keys(OUTAGES))('no attempt is used when Postgres %s', async (outage) => {
  const { db, role, url } = await databaseWithRole(server.address);
  await db.sql(`CREATE SCHEMA waybill AUTHORIZATION ${role}`);
  const begun = gate();
  let waiting = 0;
  const pause = () => (waiting++, begun.opened);
  const writers = {
    inJobTransaction: (step, job) => pause().then(() => record(step, job)),
    midJobTransaction: (step, job) => job.transaction((tx) => pause().then(() => apply(tx, step))),
    injected: (step) => pause().then(() => apply(dataSource, step)),
    midOwnTransaction: (step) =>
      dataSource.transaction((tx) => pause().then(() => apply(tx, step))),
    causeHidden: (step) =>
      writers.injected(step).catch(() => Promise.reject(new Error('Could not save'))),
  };
  const failed = new Set();
  const sizes = [];
  const noting = (key) => (error) => (failed.add(key), Promise.reject(error));
  const controllers = [
    on(Single, (step, job) => writers[step.key](step, job).catch(noting(step.key))),
    onBatch(Batched, (steps, batch) => {
      sizes.push(steps.length);
      return writers.midJobTransaction(steps, batch).catch(noting('batch'));
    }),
  ];
  const env = { DATABASE_IDLE_TRANSACTION_TIMEOUT: '1m' };
  const { dataSource, enqueue, origins } = await db.start({ url, controllers, env });
  await expect.poll(() => origins().length).toBe(100);
  const keys = Object.keys(writers);
  await enqueue(
    Single,
    keys.map((key) => ({ key, n: 0 })),
  );
  await enqueue(
    Batched,
    range(4).map((n) => ({ key: 'batch', n })),
  );
  await expect.poll(() => waiting).toBe(keys.length + 1);

  const end = await OUTAGES[outage]({ db, role, url, dataSource });
  begun.open();
  await expect.poll(() => failed.size).toBeGreaterThanOrEqual(3);
  await end();

  await db.drained();
  expect(await db.dead()).toEqual([]);
  for (const key of keys) expect(await db.applied(key)).toContain(0);
  expect(await db.applied('batch')).toEqual(range(4));
  expect(new Set(sizes)).toEqual(new Set([4]));
});

test('a backlog is not run against an outage, and its jobs say why they wait', async () => {
  const { db, role, url } = await databaseWithRole();
  await db.sql(`CREATE SCHEMA waybill AUTHORIZATION ${role}`);
  const Step = stepJob({ ...ONCE, concurrency: 1 });
  const [running, refusing] = [gate(), gate()];
  const calledAt = [];
  const handler = on(Step, async (step, job) => {
    running.open();
    await refusing.opened;
    calledAt.push(performance.now());
    await record(step, job);
  });
  const { enqueue, origins } = await db.start({ url, controllers: [handler] });
  await expect.poll(() => origins().length).toBe(100);
  await enqueue(Step, groups('key', 50));
  // An outage that began any sooner could keep the library from reading the jobs at all.
  await running.opened;
  const end = await OUTAGES["is at the role's limit"]({ db, role });
  refusing.open();

  await expect.poll(() => calledAt.length).toBeGreaterThan(2);
  // Only a lower bound, which a slow machine cannot break: two rests, of at least 125 and 250 ms.
  expect(calledAt[2] - calledAt[0]).toBeGreaterThan(370);
  const error = expect.stringMatching(/^Postgres is unavailable: too many connections/);
  await expect.poll(db.failing).toContainEqual(expect.objectContaining({ attempts: 0, error }));
  await end();
  await db.drained();
  expect(await db.count('applied')).toBe(50);
});

test("a handler's own faults use attempts, though they look like outages", async () => {
  const closed = await freePort();
  const other = await testDatabase();
  const idle = async (tx) => {
    await tx.query('SELECT');
    await expect.poll(() => tx.queryRunner.isReleased).toBe(true);
  };
  const faults = {
    'ECONNREFUSED, REST': () => fetch(`http://127.0.0.1:${closed}`),
    'ECONNREFUSED, another database': () => sql(`postgres://127.0.0.1:${closed}/other`, 'SELECT'),
    'terminating, another database': () =>
      other.sql('SELECT pg_terminate_backend(pg_backend_pid())'),
    'IDLE_TRANSACTION, in the job': (job) => job.transaction(idle),
    'released, idle in its own': () =>
      dataSource.transaction((tx) => idle(tx).then(() => tx.query('SELECT'))),
    'statement timeout, its own': (job) =>
      job.transaction((tx) => tx.query('SET LOCAL statement_timeout = 1; SELECT pg_sleep(9)')),
    'read-only transaction, its own': (job) =>
      job.transaction((tx) => tx.query('SET TRANSACTION READ ONLY; DELETE FROM applied')),
    'bind message, a parameter short': () => dataSource.query('SELECT $1::int, $2::int', [1]),
  };
  const exhaust = async () => {
    const runners = range(7).map(() => dataSource.createQueryRunner());
    const results = await Promise.allSettled(runners.map((runner) => runner.connect()));
    await Promise.all(runners.map((runner) => runner.release()));
    throw results.find((it) => it.status === 'rejected').reason;
  };
  const env = {
    DATABASE_IDLE_TRANSACTION_TIMEOUT: '1s',
    DATABASE_POOL_SIZE: '6',
    DATABASE_CONNECT_TIMEOUT: '1s',
  };
  const handler = on(Single, ({ key }, job) => (faults[key] ?? exhaust)(job));
  const { db, dataSource, enqueue } = await startService([handler], { env });
  const keys = [...Object.keys(faults), 'No database connection came free, all taken'];

  for (const some of [keys.slice(0, -1), keys.slice(-1)]) {
    await enqueue(
      Single,
      some.map((key) => ({ key, n: 0 })),
    );
    await db.drained();
  }

  const errors = Object.fromEntries((await db.dead()).map(({ key, error }) => [key, error]));
  for (const key of keys) expect(errors[key]).toContain(key.split(',')[0]);
});

test('a bug in the runner is logged as one, and holds up only the group that met it', async () => {
  const Step = stepJob();
  const { db, enqueue } = await startService([on(Step)]);
  const [errors, warnings] = [logged('error'), logged('warn')];
  const bug = vi.spyOn(Reporter.prototype, 'called').mockImplementationOnce(() => {
    throw new TypeError('undefined is not a function');
  });
  onTestFinished(() => bug.mockRestore());

  await enqueue(Step, { key: 'first', n: 0 });
  await expect
    .poll(errors)
    .toEqual([expect.stringMatching(/bug in the job runner.*TypeError.* at /s)]);
  await enqueue(Step, { key: 'second', n: 0 });

  await expect.poll(() => db.applied('second')).toEqual([0]);
  expect(warnings().join()).not.toContain('undefined is not');
});
