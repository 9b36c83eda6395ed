import type pg from 'pg';
import type { StatementPool } from '../../database/library-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns } from './columns.js';

const FINISH = { name: 'finish jobs', text: `SELECT waybill.finish(${FENCED_JOB_KEYS}) AS missed` };

// The lock waits out a COMMIT that is still on its way.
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

/** Ends jobs within a handler's transaction. Tells whether all of them were ours to end. */
export async function finishJobsOn(client: pg.ClientBase, jobs: Job[]): Promise<boolean> {
  const { rows } = await client.query<Row>({ ...FINISH, values: fencedKeyColumns(jobs) });
  return rows[0]?.missed.length === 0;
}

export async function jobExists(pool: StatementPool, job: Job): Promise<boolean> {
  return (await pool.run(EXISTS, [job.origin, job.queue, job.group, job.seq])).length > 0;
}
