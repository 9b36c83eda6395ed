import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns, IS_IT, STILL_OWNED, storableError } from './columns.js';

export interface Failure {
  job: Job;
  error: string;
  /** The job's attempts so far, this one included if it counts. */
  attempts: number;
  /** How long until the next attempt, or what happens instead of one. */
  next: number | 'block' | 'skip';
}

const FAIL = {
  name: 'fail jobs',
  text: `
    WITH it AS (
      SELECT * FROM unnest(${FENCED_JOB_KEYS}, $6::text[], $7::int[], $8::float8[], $9::boolean[])
        AS it (origin, queue, group_key, seq, epoch, error, attempts, delay, skip)
      WHERE ${STILL_OWNED}
    ), postponed AS (
      UPDATE waybill.job SET error = it.error, attempts = it.attempts, starts = 0,
        run_at = coalesce(clock_timestamp() + it.delay * interval '1 ms', 'infinity')
      FROM it WHERE ${IS_IT} AND NOT it.skip
    ), skipped AS (
      DELETE FROM waybill.job USING it WHERE ${IS_IT} AND it.skip
      RETURNING job.origin, job.queue, job.group_key, id, type, meta, payload, it.attempts, it.error
    )
    INSERT INTO waybill.dead_job (origin, queue, group_key, id, type, meta, payload, attempts, error)
    SELECT origin, queue, group_key, id, type, meta, convert_to(payload, 'UTF8'), attempts, error
    FROM skipped`,
};

/** Records failures on the jobs' own rows. A job that has no row any more is finished, and stays so. */
export async function failJobs(pool: StatementPool, failures: Failure[]): Promise<void> {
  await pool.run(FAIL, [
    ...fencedKeyColumns(failures.map(({ job }) => job)),
    failures.map(({ error }) => storableError(error)),
    failures.map(({ attempts }) => attempts),
    failures.map(({ next }) => (typeof next === 'number' ? next : null)),
    failures.map(({ next }) => next === 'skip'),
  ]);
}
