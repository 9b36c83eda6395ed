import pg from 'pg';
import { plainArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns } from './columns.js';

const FINISH = { name: 'finish jobs', text: `SELECT waybill.finish(${FENCED_JOB_KEYS}) AS missed` };

// The lock waits out a transaction that has ended the job but not yet committed. One whose request
// has still to arrive is not seen. That is safe: of it and a retry, only one can delete the row.
const EXISTS = {
  name: 'job exists',
  text: `
    SELECT FROM waybill.job WHERE (origin, queue, group_key, seq) = ($1, $2, $3, $4) FOR KEY SHARE`,
};

interface Row {
  missed: string[];
}

/** Ends jobs in a commit of their own. Returns the `seq` of those that were not ours to end. */
export async function finishJobs(pool: StatementPool, jobs: Job[]): Promise<Set<string>> {
  const [row] = await pool.run<Row>(FINISH, fencedKeyColumns(jobs));
  return new Set(row?.missed);
}

/**
 * Ends jobs within a handler's transaction, or fails it. It is text with no parameters, because
 * only such a statement can share a round trip with the COMMIT.
 */
export function finishAllSql(jobs: Job[]): string {
  const numbers = (field: 'origin' | 'seq' | 'epoch'): string =>
    `'${plainArray(jobs.map((job) => job[field]))}'`;
  const texts = (field: 'queue' | 'group'): string =>
    `ARRAY[${jobs.map((job) => pg.escapeLiteral(job[field])).join()}]`;
  const keys = [numbers('origin'), texts('queue'), texts('group'), numbers('seq')];
  return `CALL waybill.finish_all(${keys.join()}, ${numbers('epoch')})`;
}

/** Whether `finishAllSql` failed because a job was not ours to end. */
export function isNotOurs(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'WB001';
}

export async function jobExists(pool: StatementPool, job: Job): Promise<boolean> {
  return (await pool.run(EXISTS, [job.origin, job.queue, job.group, job.seq])).length > 0;
}
