// A job's cost does not grow with the backlog: each hot statement is a few index probes, whatever
// the table's statistics said when it was planned. Cost is counted in pages, not in time.
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../../libs/platform/src/database/database.js';
import { DatabaseSettings } from '../../../libs/platform/src/database/database-settings.js';
import { StatementPool } from '../../../libs/platform/src/database/statement-pool.js';
import { failJobs } from '../../../libs/platform/src/jobs/sql/fail-jobs.js';
import { findDue, findDueTenants } from '../../../libs/platform/src/jobs/sql/find-due.js';
import { finishJobs, jobExists } from '../../../libs/platform/src/jobs/sql/finish-jobs.js';
import { loadJobs, readGroups } from '../../../libs/platform/src/jobs/sql/read-groups.js';
import { recordStarts, takeBackStarts } from '../../../libs/platform/src/jobs/sql/record-starts.js';
import { releaseDueJobs } from '../../../libs/platform/src/jobs/sql/release-due-jobs.js';
import { scanHeads } from '../../../libs/platform/src/jobs/sql/scan-heads.js';
import { scanGroupsOf, scanTenants } from '../../../libs/platform/src/jobs/sql/scan-tenants.js';
import { supersedeJobs } from '../../../libs/platform/src/jobs/sql/supersede-jobs.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { testDatabase } from './support.js';

/** Walking the table, its index or the long group takes more than 500. */
const MAX_PAGES = 120;

// Wide keys fill many pages with few rows. All share one origin, and half of them one group.
const key = (name: string) => name.padEnd(190, '.');
const FILL = `
  INSERT INTO waybill.job (id, origin, queue, group_key, type, tenant, payload, error, run_at)
  SELECT gen_random_uuid(), 7, 'default', rpad(CASE WHEN n > 18000 THEN 'long' ELSE 'g' || n / 3 END, 190, '.'),
    'step', CASE WHEN n = 17000 THEN 'small' ELSE rpad('large', 190, '.') END, '{}',
    CASE WHEN n % 3 = 0 AND n < 9000 THEN 'down' END,
    CASE WHEN n % 3 = 0 AND n < 9000 THEN now() + (n - 4) * interval '1 hour' END
  FROM generate_series(1, 36000) AS n;
  INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, tenant, payload)
  SELECT gen_random_uuid(), now() + (n - 2) * interval '1 hour', 7, 'default', rpad('d', 190, '.'), 'step',
    't' || n % 3, '{}'
  FROM generate_series(1, 18000) AS n`;
const EMPTY = 'TRUNCATE waybill.job, waybill.delayed_job RESTART IDENTITY';
const ANALYZE = 'ANALYZE waybill.job, waybill.delayed_job';

const PAGES = {
  name: 'pages',
  text: `
    SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int AS pages FROM pg_class
    WHERE relnamespace = 'waybill'::regnamespace AND relname ~ '^(delayed_)?job'`,
};

const ref = (name: string) => ({ origin: 7, queue: 'default', group: key(name), epoch: '8' });
const jobs = [
  { ...ref('long'), seq: '18001', attempts: 0, starts: 1, loaded: false },
  { ...ref('g5000'), seq: '15000', attempts: 0, starts: 1, loaded: false },
] as any[];

const LINE = { type: 'step', dueAt: '-infinity', seq: '0' };
const PAGE = { jobs: 1000, bytes: 4_000_000 };

const STATEMENTS = {
  read: (pool) =>
    readGroups(pool, [ref('long'), ref('g5000'), ref('g10')], { depth: 5, type: 'step' }),
  load: (pool) => loadJobs(pool, jobs),
  exists: (pool) => jobExists(pool, jobs[0]),
  finish: (pool) => finishJobs(pool, jobs),
  // As on a handler's connection, which has Postgres's own settings for the planner.
  finishOne: async (pool) => {
    await pool.run({ text: 'SET LOCAL enable_seqscan = on; SET LOCAL enable_bitmapscan = on' });
    await finishJobs(pool, jobs.slice(0, 1));
  },
  retry: (pool) =>
    failJobs(
      pool,
      jobs.map((job) => ({ job, error: '', attempts: 1, next: 5 })),
    ),
  skip: (pool) =>
    failJobs(
      pool,
      jobs.map((job) => ({ job, error: '', attempts: 1, next: 'skip' })),
    ),
  starts: (pool) => recordStarts(pool, jobs),
  survival: (pool) => takeBackStarts(pool, jobs),
  supersede: (pool) => supersedeJobs(pool, ['step'], jobs.slice(1)),
  scan: (pool) => scanHeads(pool, [3, 7, 9], ref('g997'), 6),
  release: (pool) => releaseDueJobs(pool, [LINE, { ...LINE, tenant: 't1' }], PAGE),
  due: (pool) => findDue(pool),
  dueTenants: (pool) => findDueTenants(pool, null),
  tenants: (pool) => scanTenants(pool, { type: 'step', tenant: '' }, 5),
  groupsOfTenants: (pool) =>
    scanGroupsOf(
      pool,
      [
        { type: 'step', tenant: 'small' },
        { type: 'step', tenant: key('large'), after: ref('g997') },
      ],
      [3, 7, 9],
      6,
    ),
  groupsOfOthers: (pool) => scanGroupsOf(pool, [{ type: 'step', tenant: key('large') }], [3], 6),
};

/** The pages that each statement reads, in a transaction that is then undone. */
async function measure(pool: StatementPool) {
  const pages = async () => (await pool.run<{ pages: number }>(PAGES))[0].pages;
  const costs = {};
  for (const [name, statement] of Object.entries(STATEMENTS)) {
    await pool.run({ name: 'begin', text: 'BEGIN' });
    const before = await pages();
    await statement(pool);
    costs[name] = (await pages()) - before;
    await pool.run({ name: 'rollback', text: 'ROLLBACK' });
  }
  return costs;
}

test.for([
  ['missing', 'SELECT', 'SELECT'],
  ['of an empty table', ANALYZE, 'SELECT'],
  ['of a backlog, though the table was empty', `${FILL}; ${ANALYZE}; ${EMPTY}`, 'SELECT'],
  ['fresh', 'SELECT', ANALYZE],
])('with statistics that are %s', async ([, beforePlanning, afterFilling]) => {
  const db = await testDatabase();
  await db.sql(`
    ALTER TABLE waybill.job SET (autovacuum_enabled = off);
    ALTER TABLE waybill.delayed_job SET (autovacuum_enabled = off);
    INSERT INTO waybill.instance VALUES ('me', 'infinity', '{}');
    UPDATE waybill.lease SET owner = 'me'`);
  const settings = new DatabaseSettings(
    new Environment({ DATABASE_URL: db.url, DATABASE_IDLE_TRANSACTION_TIMEOUT: '1m' }),
  );
  const pool = new StatementPool(Database.of(settings), {
    purpose: 'plans',
    size: 1,
    timeoutMs: 60_000,
  });
  onTestFinished(() => pool.close());

  await db.sql(beforePlanning);
  // Prepares the statements. Their plans last until the next ANALYZE.
  await measure(pool);
  await db.sql(FILL);
  await db.sql(afterFilling);

  const costs = await measure(pool);
  expect(Object.entries<number>(costs).filter(([, n]) => n === 0 || n > MAX_PAGES)).toEqual([]);
  expect(await finishJobs(pool, jobs)).toEqual(new Set());
});
