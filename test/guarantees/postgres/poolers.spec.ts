// Behind a real PgBouncer, session mode works and the other modes are refused at boot.
import { execa } from 'execa';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ConnectionPool } from '../../../libs/platform/src/database/internals/connection-pool.js';
import { faultOf } from '../../../libs/platform/src/database/faults.js';
import { LibraryPool } from '../../../libs/platform/src/database/library-pool.js';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import { Notifications } from '../../../libs/platform/src/database/notifications.js';
import { freePort, isListening } from '../../../libs/cli/src/stack/ports.js';
import { postgresAccount } from '../../../libs/cli/src/stack/postgres-server.js';
import { program } from '../../support/programs.js';
import { expectJobsToRun, LONG_WAIT, on, range, sql, stepJob, emptyDatabase } from './support.js';

/** Starts PgBouncer before the tests' server. Returns what gives a database's URL through it. */
async function startPgBouncer(settings: string) {
  const { hostname, port: serverPort, username, password } = new URL(process.env.POSTGRES_URL);
  const [directory, port] = [await mkdtemp(join(tmpdir(), 'waybill-pooler-')), await freePort()];
  const file = join(directory, 'pgbouncer.ini');
  const login = `user=${username} ${password && `password=${decodeURIComponent(password)}`}`;
  const lines = [
    '[databases]',
    `* = host=${hostname} port=${serverPort || 5432} ${login}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    settings,
  ];
  await writeFile(file, lines.join('\n'));
  await Promise.all([chmod(directory, 0o755), chmod(file, 0o644)]);
  const options = { reject: false, ...(await postgresAccount()) };
  const child = execa(await program('pgbouncer'), [file], options);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
    await rm(directory, { recursive: true });
  });
  await expect.poll(() => isListening(port)).toBe(true);
  return (url: string) => Object.assign(new URL(url), { hostname: '127.0.0.1', port }).href;
}

test('in session mode, jobs, settings, notifications and the cancelling of a query work', async () => {
  const through = await startPgBouncer('pool_mode = session');
  const db = await emptyDatabase();
  const Slow = stepJob({ ...LONG_WAIT, timeout: '1s' });
  const slow = on(Slow, (_, job) => job.transaction((tx) => tx.query('SELECT pg_sleep(600)')));
  const sleeping = () =>
    db.count(`pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`);

  const { app, dataSource, enqueue } = await expectJobsToRun(db, {
    url: through(db.url),
    controllers: [slow],
  });

  await enqueue(Slow, { key: 'slow', n: 0 });
  await expect.poll(sleeping).toBe(1);
  const show = (name: string) => `SELECT current_setting('${name}') AS it`;
  expect(await app.get(LibraryPool).run({ text: show('enable_seqscan') })).toEqual([{ it: 'off' }]);
  expect(await dataSource.query(show('idle_in_transaction_session_timeout'))).toEqual([
    { it: '10s' },
  ]);
  const heard = [];
  app.get(Notifications).listen('news', { onMessage: (text) => heard.push(text) });
  await expect.poll(() => db.sql(`NOTIFY news, 'hello'`).then(() => heard)).toContain('hello');
  await expect.poll(sleeping).toBe(0);
});

test("a query that outlasts the pooler's query_timeout is the job's failure, and no outage", async () => {
  const through = await startPgBouncer('pool_mode = session\nquery_timeout = 1');
  const pool = new ConnectionPool({ connectionString: through(process.env.POSTGRES_URL) });
  onTestFinished(() => pool.end());

  const error = await pool.query('SELECT pg_sleep(5)').catch((it) => it);

  expect([error.message, faultOf(error)]).toEqual(['query timeout', undefined]);
});

test.for([
  ['transaction mode, idle', 'pool_mode = transaction', 0],
  ['transaction mode, with one connection', 'pool_mode = transaction\ndefault_pool_size = 1', 0],
  ['transaction mode, using two in turn', 'pool_mode = transaction\nserver_round_robin = 1', 2],
  ['statement mode, with five open', 'pool_mode = statement', 5],
] as const)('%s is refused, before anything is changed', async ([, settings, open]) => {
  const through = await startPgBouncer(settings);
  const db = await emptyDatabase();
  const url = through(db.url);
  await Promise.all(range(open).map(() => sql(url, 'SELECT pg_sleep(0.1)')));

  await expect(migrate(url, [])).rejects.toThrow(/pooler in transaction.*LISTEN.*direct URL/);

  expect(await db.count(`pg_namespace WHERE nspname = 'waybill'`)).toBe(0);
});
