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

const RECORD = {
  name: 'record starts',
  text: `
    UPDATE waybill.job SET starts = it.starts
    FROM unnest(${FENCED_JOB_KEYS}, $6::smallint[]) AS it (origin, queue, group_key, seq, epoch, starts)
    WHERE ${IS_IT} AND ${STILL_OWNED}`,
};

// Not fenced: an instance that has lost its lease is the only one to know that it did not crash.
const TAKE_BACK = {
  name: 'take back starts',
  text: `
    UPDATE waybill.job SET starts = it.starts
    FROM unnest(${JOB_KEYS}, $5::smallint[]) AS it (origin, queue, group_key, seq, starts)
    WHERE ${IS_IT} AND job.starts = it.starts + 1`,
};

/** Stores each job's `starts`. */
export async function recordStarts(pool: StatementPool, jobs: Job[]): Promise<void> {
  await pool.run(RECORD, [...fencedKeyColumns(jobs), jobs.map((job) => job.starts)]);
}

/** Returns each job to its `starts`, unless another instance has started it since. */
export async function takeBackStarts(pool: StatementPool, jobs: Job[]): Promise<void> {
  await pool.run(TAKE_BACK, [...keyColumns(jobs), jobs.map((job) => job.starts)]);
}
