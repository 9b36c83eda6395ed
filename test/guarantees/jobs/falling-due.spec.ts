// Isolated: however much falls due at once, the timers, retries and ticks of others are not held up.
import { defineRecurringJob } from '@app/platform/jobs';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LibraryPool } from '../../../libs/platform/src/database/library-pool.js';
import { Hints } from '../../../libs/platform/src/jobs/enqueue/hints.js';
import { DueJobs } from '../../../libs/platform/src/jobs/upkeep/due-jobs.js';
import { RecurringJobs } from '../../../libs/platform/src/jobs/upkeep/recurring-jobs.js';
import { on, range, stepJob, testDatabase } from './support.js';

/** An instance that runs no job, and releases only when told to. `pages` has each statement's hints. */
async function releaser() {
  const db = await testDatabase();
  await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}')`);
  await db.sql(`UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);
  const { app } = await db.start({ origins: [] });
  const due = app.get(DueJobs);
  await due.loop.stop();
  const pages = [];
  vi.spyOn(app.get(Hints), 'announce').mockImplementation((hints) => void pages.push(hints));

  /** The options are SQL over the timer's number n. Those that are added first are due first. */
  const add = (count: number, type: string, { group = 'n', tenant = 'NULL', bytes = 2 } = {}) =>
    db.sql(`
      INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, tenant, payload)
      SELECT gen_random_uuid(), now() - interval '1 hour', 0, 'default', ${group}, '${type}', ${tenant},
        repeat('1', ${bytes})
      FROM generate_series(1, ${count}) AS n`);
  async function releaseAll() {
    while ((await db.count('waybill.delayed_job')) > 0) await due.step();
  }
  return { db, app, pages, add, releaseAll };
}

test('types take turns, a statement is bounded in bytes, and retries go at once', async () => {
  const { db, pages, add, releaseAll } = await releaser();
  await add(20, 'large', { group: `'large ' || n`, bytes: 900_000 });
  await add(4000, 'flood');
  await add(1, 'rare', { group: `'rare'` });
  await db.sql(`
    INSERT INTO waybill.job (id, origin, queue, group_key, type, payload, error, run_at)
    VALUES (gen_random_uuid(), 0, 'default', 'retry', 'retry', '{}', 'down', now())`);

  await releaseAll();

  const counts = pages.map(
    (page) => (type: string) => page.filter((it) => it.type === type).length,
  );
  expect(['rare', 'retry'].map(counts[0])).toEqual([1, 1]);
  expect(counts[0]('flood')).toBeGreaterThan(300);
  expect(Math.max(...counts.map((count) => count('large')))).toBe(5);
  expect(await db.count('waybill.job')).toBe(4022);
});

test("tenants take turns, and a group's timers join it in due order whatever their types", async () => {
  const { db, pages, add, releaseAll } = await releaser();
  await add(6000, 'mail', {
    tenant: `'large'`,
    group: `CASE WHEN n % 100 = 0 THEN 'mixed' ELSE n::text END`,
  });
  await add(1, 'mail', { tenant: `'small'`, group: `'small'` });
  await add(3, 'other', { group: `'mixed'` });
  const mixed = (table: string) =>
    db.sql(`SELECT id FROM waybill.${table} WHERE group_key = 'mixed' ORDER BY seq`);
  const dueOrder = await mixed('delayed_job');

  await releaseAll();

  expect(pages.findIndex((page) => page.some(({ tenant }) => tenant === 'small'))).toBe(1);
  expect(await mixed('job')).toEqual(dueOrder);
});

test('a timer that another instance is releasing is not overtaken by the next of its group', async () => {
  const { db, app, add } = await releaser();
  await add(3, 'mail', { group: `'same'` });
  await add(1, 'mail', { group: `'other'` });
  const other = await db.pool.connect();
  onTestFinished(() => other.release(true));
  await other.query('BEGIN; SELECT FROM waybill.delayed_job ORDER BY seq LIMIT 1 FOR UPDATE');

  await app.get(DueJobs).step();

  expect(await db.sql('SELECT group_key FROM waybill.job')).toEqual([{ group_key: 'other' }]);
});

test('an old snapshot does not make each page of timers cost more than the last', async () => {
  const { db, app, add, releaseAll } = await releaser();
  await add(10_000, 'flood');
  const reader = await db.pool.connect();
  onTestFinished(() => reader.release(true));
  await reader.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
  const pool = app.get(LibraryPool);
  const client = await pool.pool.connect();
  onTestFinished(() => client.release(true));
  const entriesRead = async () =>
    (
      await client.query(
        `SELECT pg_stat_get_xact_tuples_returned('waybill.delayed_job_pkey'::regclass)::int AS n`,
      )
    ).rows[0].n;
  const [run, costs] = [pool.run.bind(pool), []];
  vi.spyOn(pool, 'run').mockImplementation(async (statement, values) => {
    if (statement.name !== 'release due jobs') return run(statement, values);
    await client.query('BEGIN');
    const before = await entriesRead();
    const { rows } = await client.query({ ...statement, values });
    costs.push((await entriesRead()) - before);
    await client.query('COMMIT');
    return rows;
  });

  await releaseAll();

  expect(Math.min(...costs)).toBeGreaterThan(0);
  expect(Math.max(...costs)).toBeLessThan(2500);
});

const Beat = defineRecurringJob('beat', { cron: '* * * * * *' });

test('a tick takes as few statements beside 50 daily jobs as it does alone', async () => {
  const daily = range(50).map((n) => defineRecurringJob(`daily${n}`, { cron: `${n} 4 * * *` }));
  const db = await testDatabase();
  const query = vi.spyOn(pg.Client.prototype, 'query');
  const { app } = await db.start({ controllers: [...daily, Beat].map((job) => on(job, () => {})) });
  const recurring = app.get(RecurringJobs);
  await recurring.loop.stop();
  await recurring.step();

  for (const [types, due] of [
    [`'beat'`, 1],
    ['type', 51],
  ] as const) {
    await db.sql(`UPDATE waybill.recurring_job SET last_tick = '2020-01-01' WHERE type = ${types}`);
    query.mockClear();
    expect(await recurring.step()).toBeLessThanOrEqual(1000);
    const texts = query.mock.calls.map(([it]: any[]) => String(it.text ?? it));
    expect(
      texts.filter((it) => it.includes('recurring_job')),
      `${due} due`,
    ).toHaveLength(3);
    expect(await db.count(`waybill.recurring_job WHERE last_tick < '2021-01-01'`)).toBe(0);
  }
});

test('when the clock is set back an hour, ticks and retries go on, and a daily job runs once', async () => {
  const db = await testDatabase();
  // These come before Postgres's own for each new session.
  await db.sql(`
    CREATE TABLE skew AS SELECT interval '1 hour' AS ahead;
    CREATE FUNCTION now() RETURNS timestamptz STABLE RETURN pg_catalog.now() + (TABLE skew);
    CREATE FUNCTION clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + (TABLE skew);
    ALTER DATABASE ${new URL(db.url).pathname.slice(1)} SET search_path = public, pg_catalog`);
  const at = new Date(Date.now() + 30 * 60_000);
  const Daily = defineRecurringJob('daily', {
    cron: `${at.getUTCMinutes()} ${at.getUTCHours()} * * *`,
  });
  await db.sql(`INSERT INTO waybill.recurring_job VALUES ('daily', pg_catalog.now())`);
  const Flaky = stepJob({ backoff: { initial: '1s', max: '1s' }, attempts: 1000 });
  const [beats, days] = [[], []];
  let isMended = false;
  const { app, enqueue } = await db.start({
    controllers: [
      on(Beat, ({ tick }) => void beats.push(tick.getTime())),
      on(Daily, ({ tick }) => void days.push(tick)),
      on(Flaky, () => isMended || Promise.reject(new Error('down'))),
    ],
  });
  const due = app.get(DueJobs);
  await expect.poll(() => days.length > 0 && beats.length > 0).toBe(true);
  await due.loop.stop();
  await enqueue(Flaky, { key: 'a', n: 0 });
  await expect.poll(db.failing).toHaveLength(1);

  await db.sql(`UPDATE skew SET ahead = '0'`);
  isMended = true;
  due.loop.start();

  await expect.poll(db.failing).toEqual([]);
  await expect.poll(() => beats.filter((it) => it <= Date.now()).length).toBeGreaterThan(0);
  // The daily job's time comes again.
  await db.sql(`UPDATE skew SET ahead = '31 minutes'`);
  await app.get(RecurringJobs).step();
  expect(await db.count(`waybill.job WHERE type = 'daily'`)).toBe(0);
  expect(days).toHaveLength(1);
});
