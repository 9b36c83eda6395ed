import type { StatementPool } from '../../database/library-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns, IS_IT, STILL_OWNED } from './columns.js';

const RECORD = {
  name: 'record starts',
  text: `
    UPDATE waybill.job SET starts = it.starts
    FROM unnest(${FENCED_JOB_KEYS}, $6::smallint[]) AS it (origin, queue, group_key, seq, epoch, starts)
    WHERE ${IS_IT} AND ${STILL_OWNED}`,
};

/** Stores each job's `starts`. */
export async function recordStarts(pool: StatementPool, jobs: Job[]): Promise<void> {
  await pool.run(RECORD, [...fencedKeyColumns(jobs), jobs.map((job) => job.starts)]);
}
