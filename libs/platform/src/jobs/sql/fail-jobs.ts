import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import {
  FENCED_JOB_KEYS,
  fencedKeyColumns,
  IS_IT,
  MOVED_COLUMNS,
  PAYLOAD_BYTES,
  STILL_OWNED,
  storableError,
} from './columns.js';
import { recording } from './record-history.js';

export interface Failure {
  job: Job;
  error: string;
  /** The job's attempts so far, this one included if it counts. */
  attempts: number;
  /** How long until the next attempt, or what happens instead of one. */
  next: number | 'block' | 'skip';
  /** It blocks because this release cannot read it, so the origin's next owner tries again. */
  isInvalid?: boolean;
}

const RECORD_DEATHS = recording(
  'skipped',
  { sql: "CASE WHEN refused IS NULL THEN 'dead' ELSE 'refused' END" },
  { arrived: 'created_at', attempts: 'used', error: 'reason' },
);

const FAIL = {
  name: 'fail jobs',
  text: `
    WITH it AS (
      SELECT * FROM unnest(${FENCED_JOB_KEYS}, $6::text[], $7::int[], $8::float8[], $9::boolean[], $10::boolean[])
        AS it (origin, queue, group_key, seq, epoch, error, attempts, delay, skip, invalid)
      WHERE ${STILL_OWNED}
    ), postponed AS (
      UPDATE waybill.job SET error = it.error, attempts = it.attempts, starts = 0,
        failed_at = clock_timestamp(), failing_since = coalesce(failing_since, clock_timestamp()),
        run_at = coalesce(clock_timestamp() + it.delay * interval '1 ms', 'infinity'),
        invalid_for = (SELECT owner FROM waybill.lease WHERE it.invalid AND lease.epoch = it.epoch)
      FROM it WHERE ${IS_IT} AND NOT it.skip
    ), skipped AS (
      DELETE FROM waybill.job USING it WHERE ${IS_IT} AND it.skip
      RETURNING job.*, it.attempts AS used, it.error AS reason
    ), recorded AS (${RECORD_DEATHS})
    INSERT INTO waybill.dead_job (${MOVED_COLUMNS}, cursor, refused, payload, attempts, error)
    SELECT ${MOVED_COLUMNS}, cursor, refused, ${PAYLOAD_BYTES}, used, reason FROM skipped`,
};

/** Records failures on the jobs' own rows. A job that has no row any more is finished, and stays so. */
export async function failJobs(pool: StatementPool, failures: Failure[]): Promise<void> {
  await pool.run(FAIL, [
    ...fencedKeyColumns(failures.map(({ job }) => job)),
    failures.map(({ error }) => storableError(error)),
    failures.map(({ attempts }) => attempts),
    failures.map(({ next }) => (typeof next === 'number' ? next : null)),
    failures.map(({ next }) => next === 'skip'),
    failures.map(({ isInvalid = false }) => isInvalid),
  ]);
}
