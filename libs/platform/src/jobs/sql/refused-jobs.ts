import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import {
  FENCED_JOB_KEYS,
  fencedKeyColumns,
  IS_IT,
  JOB_KEYS,
  keyColumns,
  STILL_OWNED,
} from './columns.js';

const PAGE = 5000;

const READ = {
  name: 'read refused job',
  text: `
    SELECT raw AS value, meta
    FROM unnest(${JOB_KEYS}) AS it (origin, queue, group_key, seq) JOIN waybill.job ON ${IS_IT}
    WHERE refused IS NOT NULL`,
};

const ADMIT = {
  name: 'admit job',
  text: `
    UPDATE waybill.job SET payload = $6, refused = NULL, raw = NULL, error = NULL, attempts = 0,
      failing_since = NULL
    FROM unnest(${FENCED_JOB_KEYS}) AS it (origin, queue, group_key, seq, epoch)
    WHERE ${IS_IT} AND ${STILL_OWNED}`,
};

const UNBLOCK = {
  name: 'unblock invalid jobs',
  text: `
    WITH unblocked AS (
      UPDATE waybill.job SET run_at = NULL, attempts = 0, invalid_for = NULL WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM waybill.job
        WHERE origin = ANY ($1::smallint[])
          AND invalid_for <> (SELECT owner FROM waybill.lease WHERE lease.origin = job.origin AND groups IS NULL)
        LIMIT ${PAGE} FOR UPDATE
      )) RETURNING 1
    )
    SELECT count(*)::int FROM unblocked`,
};

/** A refused message as it arrived, or nothing if its job is gone or admitted. */
export async function readRefused(
  pool: StatementPool,
  job: Job,
): Promise<{ value: Buffer | null; meta: string | null } | undefined> {
  type Row = { value: Buffer | null; meta: string | null };
  return (await pool.run<Row>(READ, keyColumns([job])))[0];
}

/** Makes a refused message an ordinary job, in the place that it has held. */
export async function admitJob(pool: StatementPool, job: Job, payload: string): Promise<void> {
  await pool.run(ADMIT, [...fencedKeyColumns([job]), payload]);
}

/**
 * Lets a page of the messages run again that an earlier owner of these origins could not read, since
 * the present one may be a newer release. Tells whether there may be more.
 */
export async function unblockInvalid(pool: StatementPool, origins: number[]): Promise<boolean> {
  const [row] = await pool.run<{ count: number }>(UNBLOCK, [origins]);
  return row?.count === PAGE;
}
