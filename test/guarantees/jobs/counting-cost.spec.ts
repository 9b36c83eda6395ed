// What metrics and the console cost Postgres stops growing with the backlog. Cost is counted in pages.
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../../libs/platform/src/database/database.js';
import { DatabaseSettings } from '../../../libs/platform/src/database/database-settings.js';
import { StatementPool } from '../../../libs/platform/src/database/statement-pool.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { OpsPool } from '../../../libs/platform/src/ops/ops-pool.js';
import { Backlog } from '../../../libs/platform/src/jobs/upkeep/backlog.js';
import { readFailurePage } from '../../../libs/platform/src/ops/sql/failure-sets.js';
import { readGroup } from '../../../libs/platform/src/ops/sql/read-group.js';
import { readListing } from '../../../libs/platform/src/ops/sql/set-members.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { testDatabase } from './support.js';

const TABLES = ['job', 'delayed_job', 'dead_job'];
const COUNTING = { purpose: 'counts', size: 1, timeoutMs: 60_000 };
const COST = `
  SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int AS pages,
    sum(pg_stat_get_xact_tuples_returned(oid))::int AS rows
  FROM pg_class WHERE relnamespace = 'waybill'::regnamespace`;

async function setUp(openPool = (database) => new StatementPool(database, COUNTING)) {
  const db = await testDatabase();
  // Sparse pages make a large table of few rows.
  const options = 'autovacuum_enabled = off, fillfactor = 20';
  await db.sql(TABLES.map((it) => `ALTER TABLE waybill.${it} SET (${options});`).join(''));
  const env = { DATABASE_URL: db.url, DATABASE_IDLE_TRANSACTION_TIMEOUT: '1m' };
  const settings = new DatabaseSettings(new Environment(env));
  const pool = openPool(Database.of(settings));
  onTestFinished(() => pool.close());
  const metrics = { gauge: () => ({ reset() {}, set() {} }) };
  const backlog = new Backlog(pool, { all: () => [] } as any, metrics as any);

  /** `group` and `error` are SQL over the job's number n. */
  const addJobs = (count: number, type: string, group: string, error = 'NULL') =>
    db.sql(`
      INSERT INTO waybill.job (id, origin, queue, group_key, type, payload, error, run_at)
      SELECT gen_random_uuid(), abs(hashtext(key)) % 100, 'default', key, '${type}', '{}', error,
        CASE WHEN error IS NOT NULL THEN timestamptz 'infinity' END
      FROM (SELECT ${group} AS key, ${error}::text AS error FROM generate_series(1, ${count}) AS n) AS it`);
  const addOthers = (count: number) =>
    db.sql(`
      INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, payload)
      SELECT gen_random_uuid(), 'tomorrow', n % 100, 'default', n, 'step', '{}' FROM generate_series(1, ${count}) AS n;
      INSERT INTO waybill.dead_job (id, origin, queue, group_key, type, error)
      SELECT gen_random_uuid(), n % 100, 'default', n, 'step', 'down' FROM generate_series(1, ${count}) AS n`);

  async function costOf(work: () => Promise<unknown>) {
    const read = async () => (await pool.run<any>({ text: COST }))[0];
    await pool.run({ text: 'BEGIN' });
    const before = await read();
    await work();
    const after = await read();
    await pool.run({ text: 'ROLLBACK' });
    return { pages: after.pages - before.pages, rows: after.rows - before.rows };
  }
  return { db, pool, backlog, addJobs, addOthers, costOf };
}

const about = (expected: number) =>
  expect.toSatisfy((actual) => Math.abs(actual / expected - 1) < 0.05, `about ${expected}`);

test('a backlog four times as large costs no more to count, and the estimates are close', async () => {
  const { db, backlog, addJobs, addOthers, costOf } = await setUp();
  const costs = [];
  for (const [size, added] of [
    [12_000, 12_000],
    [48_000, 36_000],
  ]) {
    await addJobs(added, 'step', `'free ${size} ' || n`);
    // Blocked groups of two jobs, more of them than can be listed.
    await addJobs(
      added,
      'step',
      `'pair ${size} ' || (n + 1) / 2`,
      `CASE WHEN n % 2 = 1 THEN 'down' END`,
    );
    await addOthers(added);
    // Statistics from the first size only.
    if (size === added) await db.sql('ANALYZE');
    costs.push(await costOf(() => backlog.step()));

    expect(backlog.of('step')).toMatchObject({
      total: about(2 * size),
      runnable: about(size),
      blocked: about(size / 2),
      delayed: about(size),
      dead: about(size),
      estimated: ['waiting', 'oldestSeconds', 'retrying', 'blocked', 'delayed', 'dead'],
    });
  }
  expect(costs[1].rows).toBeLessThan(1.25 * costs[0].rows);
  // Each probe of an index that has gained a level takes one page more.
  expect(costs[1].pages).toBeLessThan(1.4 * costs[0].pages);

  // An alert fires on a rise.
  const { dead } = backlog.of('step');
  await addOthers(1);
  await backlog.step();
  expect(backlog.of('step').dead).toBe(dead + 1);
});

test('a few jobs beside a long blocked line are counted exactly, and so is a table that has drained', async () => {
  const { db, backlog, addJobs, costOf } = await setUp();
  await addJobs(20_000, 'step', `'stuck'`, `CASE WHEN n = 1 THEN 'down' END`);
  await addJobs(30, 'rare', `'rare ' || n`);
  const stuck = `(SELECT origin FROM waybill.job WHERE error IS NOT NULL)`;
  await db.sql(`DELETE FROM waybill.job WHERE type = 'rare' AND origin = ${stuck}`);
  const rare = await db.count(`waybill.job WHERE type = 'rare'`);

  await backlog.step();
  expect(backlog.of('step')).toMatchObject({ total: about(20_000), runnable: 0, blocked: 1 });
  expect(backlog.of('step').estimated).toEqual(['waiting', 'oldestSeconds']);
  expect(backlog.of('rare')).toMatchObject({ total: rare, runnable: rare });

  await db.sql(`DELETE FROM waybill.job WHERE type = 'step'`);
  await db.sql('VACUUM waybill.job');
  expect((await costOf(() => backlog.step())).pages).toBeLessThan(200);
  expect(backlog.all()).toEqual([expect.objectContaining({ type: 'rare', total: rare })]);
  expect(backlog.of('rare').estimated).toBeUndefined();
});

test("the console's failures and a group's page read no more of a larger backlog", async () => {
  // Statements that never overlap keep to one connection.
  const { db, pool, addJobs, addOthers, costOf } = await setUp((settings) => new OpsPool(settings));
  await pool.run({ text: 'SET statement_timeout = 0' });
  const { origin } = groupRef('default', 'long');
  const read = async () => ({
    page: await readFailurePage(pool, {}),
    long: await readGroup(pool, 'long'),
  });
  await db.sql(`
    INSERT INTO waybill.dead_job (id, origin, queue, group_key, type, error)
    VALUES (gen_random_uuid(), 0, 'default', 'a', 'step', 'long ago'), (gen_random_uuid(), 0, 'default', 'a', 'step', 'down')`);
  await addJobs(1, 'step', `'first'`, `'long ago'`);
  const costs = [];
  for (const round of [1, 2]) {
    await addJobs(11_000, 'step', `'blocked ${round} ' || n`, `'down'`);
    await addOthers(11_000);
    await db.sql(`
      INSERT INTO waybill.job (id, origin, queue, group_key, type, payload)
      SELECT gen_random_uuid(), ${origin}, 'default', 'long', 'step', '{}' FROM generate_series(1, 11000)`);
    if (round === 1) await db.sql('ANALYZE');
    costs.push((await costOf(read)).rows);
  }
  expect(costs[1]).toBeLessThan(1.05 * costs[0]);

  // A flood of alike errors hides no other.
  const [flood, other] = [
    { jobs: 10_000, capped: true },
    { error: 'long ago', jobs: 1, capped: false },
  ];
  expect(await read()).toMatchObject({
    page: { sets: [flood, other, flood, other] },
    long: { queues: [{ length: 10_000, capped: true, jobs: { length: 10 } }] },
  });
  expect(await readFailurePage(pool, { filter: 'AGO' })).toMatchObject({
    sets: [other, other],
    cutShort: false,
  });
  // A filter that is out of time stops, says so, and has still searched the small sets.
  const { rows } = await costOf(async () =>
    expect(await readFailurePage(pool, { filter: 'AGO' }, 0)).toMatchObject({
      sets: [other, other],
      cutShort: true,
    }),
  );
  expect(rows).toBeLessThan(1000);

  // A replay begins with the oldest, and passes over none that it had no time to search.
  const [{ id }] = await db.sql('SELECT id FROM waybill.dead_job WHERE seq = 2');
  const set = { state: 'dead', type: 'step', like: 'down', limit: 1 } as const;
  expect(await readListing(pool, set)).toMatchObject({ jobs: [{ id }], more: true });
  expect(await readListing(pool, { ...set, filter: '999' }, 0)).toEqual({
    errors: [],
    jobs: [],
    more: true,
  });
});
