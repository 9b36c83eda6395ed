import { plainArray, textArray } from '../../database/arrays.js';
import type { Connection } from '../../database/internals/connection.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns } from './columns.js';

const FINISH = {
  name: 'finish jobs',
  text: `SELECT waybill.finish(${FENCED_JOB_KEYS}, $6) AS missed`,
};
const FINISH_ALL = {
  name: 'finish all jobs',
  text: `CALL waybill.finish_all(${FENCED_JOB_KEYS}, $6)`,
};
const FINISH_ONE = {
  name: 'finish one job',
  text: 'SELECT waybill.finish_one($1, $2, $3, $4, $5)',
};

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

/**
 * Ends jobs in a commit of their own. `places` says where the message went, for each that has published one.
 * Returns the `seq` of those that were not ours to end.
 */
export async function finishJobs(
  pool: StatementPool,
  jobs: Job[],
  places: (string | null)[] = [],
): Promise<Set<string>> {
  const [only] = jobs;
  if (only && jobs.length === 1 && !places[0]) {
    return new Set((await finishOne(pool, only)) ? [] : [only.seq]);
  }
  const [row] = await pool.run<Row>(FINISH, [
    ...fencedKeyColumns(jobs),
    places.some(Boolean) ? textArray(places) : '{}',
  ]);
  return new Set(row?.missed);
}

async function finishOne(pool: StatementPool, job: Job): Promise<boolean> {
  try {
    await pool.run(FINISH_ONE, fencedKey(job));
    return true;
  } catch (error) {
    if (isNotOurs(error)) return false;
    throw error;
  }
}

/**
 * Ends jobs on the way to the COMMIT of a handler's transaction, or else fails it. History waits
 * for the real end of those that have only `moved`.
 */
export function finishAll(connection: Connection, jobs: Job[], moved: Job[]): void {
  if (jobs.length === 1 && moved.length === 0) {
    connection.defer(FINISH_ONE, fencedKey(jobs[0] as Job));
  } else
    connection.defer(FINISH_ALL, [
      ...fencedKeyColumns(jobs),
      plainArray(moved.map((job) => job.seq)),
    ]);
}

export function fencedKey({ origin, queue, group, seq, epoch }: Job): string[] {
  return [String(origin), queue, group, seq, epoch];
}

/** Whether `finishAll` failed because a job was not ours to end. */
export function isNotOurs(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'WB001';
}

export async function jobExists(pool: StatementPool, job: Job): Promise<boolean> {
  return (await pool.run(EXISTS, [job.origin, job.queue, job.group, job.seq])).length > 0;
}
