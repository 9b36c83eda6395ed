// A service works on a Postgres that someone else set up, or says what it lacks.
import { defineRecurringJob } from '@app/platform/jobs';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { DatabaseSettings } from '../../../libs/platform/src/database/database-settings.js';
import { LibraryPool } from '../../../libs/platform/src/database/library-pool.js';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import { stockParser } from '../../../libs/platform/src/database/internals/stock-types.js';
import { Backlog } from '../../../libs/platform/src/jobs/upkeep/backlog.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import {
  databaseOf,
  databaseWithRole,
  expectJobsToRun,
  groups,
  on,
  operator,
  record,
  stepJob,
  emptyDatabase,
} from './support.js';

class CreateNotes1800000000000 {
  async up(runner) {
    await runner.query('CREATE TABLE note (id int PRIMARY KEY)');
  }
  async down() {}
}
const migrations = [CreateNotes1800000000000];

const configure = (db, setting: string) =>
  db.sql(`ALTER DATABASE ${databaseOf(db.url)} SET ${setting}`);

/** Jobs, a recurring job, a dead letter and its replay: most of the library's statements. */
async function expectAllToWork(db, options = {}) {
  const Tick = defineRecurringJob('tick', { cron: '* * * * * *' });
  const Fragile = stepJob({ attempts: 1, whenExhausted: 'skip' }, 'fragile');
  const ticks = [];
  let broken = true;
  const controllers = [
    on(Tick, ({ tick }) => ticks.push(tick)),
    on(Fragile, (step, job) => (broken ? Promise.reject(new Error('Broken')) : record(step, job))),
  ];
  const instance = await expectJobsToRun(db, { ...options, controllers });
  await instance.enqueue(Fragile, { key: 'fragile', n: 7 });
  await expect.poll(async () => (await db.dead()).length).toBe(1);
  await instance.app.get(Backlog).step();
  expect(instance.app.get(Backlog).of('fragile')).toMatchObject({ dead: 1 });
  broken = false;
  expect(await operator(instance).replay({ error: 'Broken' }, 'me')).toMatchObject({ changed: 1 });
  await expect.poll(() => db.applied('fragile')).toEqual([7]);
  await expect.poll(() => ticks[0]).toBeInstanceOf(Date);
  expect(Math.abs(ticks[0] - Date.now())).toBeLessThan(120_000);
  return instance;
}

test('a role that may not create schemas boots once an administrator has made them', async () => {
  const { db, role, url } = await databaseWithRole();
  const database = databaseOf(url);

  await expect(migrate(url, migrations)).rejects.toThrow(`needs CREATE ON DATABASE ${database}`);
  await db.sql('CREATE SCHEMA waybill');
  await expect(migrate(url, migrations)).rejects.toThrow(`USAGE ON SCHEMA waybill TO ${role};`);
  await db.sql(`GRANT USAGE ON SCHEMA waybill TO ${role}`);
  await expect(migrate(url, migrations)).rejects.toThrow('needs CREATE ON SCHEMA waybill');
  await db.sql(`GRANT CREATE ON SCHEMA waybill TO ${role}`);
  await expect(migrate(url, migrations)).rejects.toThrow(
    `To run CreateNotes1800000000000, the role ${role} needs CREATE ON SCHEMA public`,
  );
  await db.sql(`GRANT CREATE ON SCHEMA public TO ${role}`);

  await expectJobsToRun(db, { url, migrations });
});

test('a role that only reads and writes is told each grant that it lacks, and needs no other', async () => {
  const { db, role, url } = await databaseWithRole();
  await migrate(db.url, migrations);
  await db.sql(`
    REVOKE ALL ON ALL ROUTINES IN SCHEMA waybill FROM PUBLIC;
    REVOKE TEMPORARY ON DATABASE ${databaseOf(url)} FROM PUBLIC`);

  const { message } = await db.start({ url, migrations }).catch((error) => error);
  expect(message).toContain(`GRANT SELECT, INSERT, UPDATE, DELETE ON waybill.job TO ${role};`);
  expect(message).toContain(`GRANT SELECT ON public.migrations TO ${role};`);
  await db.sql(message.slice(message.indexOf('GRANT')));

  await expectAllToWork(db, { url, migrations });
});

test('with serializable as the default isolation, unrelated jobs use no attempt', async () => {
  const db = await emptyDatabase();
  await configure(db, 'default_transaction_isolation = serializable');
  const Step = stepJob({ attempts: 1 });
  const { enqueue, dataSource } = await expectJobsToRun(db, { controllers: [on(Step)] });

  await enqueue(Step, groups('key', 50));

  await db.drained();
  const level = await dataSource.transaction((tx) => tx.query('SHOW transaction_isolation'));
  expect(level).toEqual([{ transaction_isolation: 'serializable' }]);
});

test('with a publication of all tables, every table can be updated and deleted from', async () => {
  const db = await emptyDatabase();
  await db.sql('CREATE PUBLICATION everything FOR ALL TABLES');

  await expectJobsToRun(db);

  const keyless = `pg_class WHERE relnamespace = 'waybill'::regnamespace AND relkind = 'r' AND relreplident <> 'f'
    AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)`;
  expect(await db.count(keyless)).toBe(0);
  expect(await db.sql('DELETE FROM waybill.history RETURNING id')).not.toEqual([]);
});

test('with no public schema, migrations go to the search path', async () => {
  const db = await emptyDatabase();
  await db.sql('ALTER SCHEMA public RENAME TO shop');
  await expect(migrate(db.url, migrations)).rejects.toThrow('a schema in its search_path');
  await configure(db, 'search_path = shop');
  await db.sql('SET search_path = shop');

  await expectJobsToRun(db, { migrations });

  expect(await db.count('shop.note')).toBe(0);
});

test('with idle_session_timeout, jobs run after the connections were closed', async () => {
  const db = await emptyDatabase();
  const url = `${db.url}?options=${encodeURIComponent('-c idle_session_timeout=500ms')}`;
  const Step = stepJob({ attempts: 1 });
  const { enqueue } = await db.start({ url, controllers: [on(Step)] });
  const sessions = `pg_stat_activity WHERE datname = current_database() AND application_name = 'waybill service'`;
  await expect.poll(() => db.count(sessions)).toBe(0);

  await enqueue(Step, groups('key', 5));

  await expect.poll(() => db.count('applied')).toBe(5);
});

test("an app's own type parsers serve its queries, and none of the library's", async () => {
  const db = await emptyDatabase();
  const oids = [16, 17, 20, 21, 23, 114, 701, 1114, 1184, 2950];
  const before = oids.map((oid) => pg.types.getTypeParser(oid));
  onTestFinished(() => oids.forEach((oid, index) => pg.types.setTypeParser(oid, before[index])));
  // The test's own view of the database keeps the stock ones.
  db.pool.options.types = { getTypeParser: stockParser };
  await db.pool.connect().then((client) => client.release(true));
  for (const oid of oids) pg.types.setTypeParser(oid, oid === 20 ? BigInt : (text) => `<${text}>`);

  const { dataSource } = await expectAllToWork(db, { migrations });

  expect(await dataSource.query(`SELECT true AS yes, '2026-03-01'::timestamp AS at`)).toEqual([
    { yes: '<t>', at: '<2026-03-01 00:00:00>' },
  ]);
});

test("?options= in the URL applies, and so do the library's own settings", async () => {
  const db = await emptyDatabase();
  const url = `${db.url}?options=${encodeURIComponent('-c work_mem=7MB')}`;
  const { app, dataSource } = await db.start({ url });
  const text = `SELECT current_setting('work_mem') AS memory, current_setting('enable_seqscan') AS scans`;

  expect(await app.get(LibraryPool).run({ text })).toEqual([{ memory: '7MB', scans: 'off' }]);
  expect(await dataSource.query(text)).toEqual([{ memory: '7MB', scans: 'on' }]);
});

test.for(['50%off', '100%', 'a%ffb', 'a#b'])('the password %s is to be escaped', (password) => {
  const read = (text: string) => () =>
    new DatabaseSettings(new Environment({ DATABASE_URL: `postgres://app:${text}@db/app` }));

  expect(read(password)).toThrow(/DATABASE_URL: .*escape % as %25/);
  expect(read(encodeURIComponent(password))).not.toThrow();
});
