import type { StatementPool } from '../../database/statement-pool.js';
import { ORIGINS } from '../job.js';
import { IN_ITS_GROUP } from './columns.js';

/** Counting stops here. */
export const MOST_COUNTED = 10_000;

const inQueue = (condition: string, limit: string): string => `
  SELECT job.* FROM generate_series(0, ${ORIGINS - 1}) AS n, LATERAL (
    SELECT origin, queue, group_key FROM waybill.job WHERE origin = n AND queue = $1 AND ${condition}
    LIMIT ${limit}
  ) AS job LIMIT ${limit}`;

const COUNT_QUEUE = {
  name: 'count a queue',
  text: `SELECT count(*)::int AS jobs FROM (${inQueue('true', '$2')}) AS it`,
};

// A job that has replaced a failing one under `keep: 'latest'` is newer, but has kept its failure.
const IS_COUNTED = 'type = $2 AND (created_at <= $3 OR ($4 AND failing_since IS NOT NULL))';

const COUNT_WAITING = {
  text: `
    SELECT count(*)::int AS jobs, count(*) FILTER (WHERE run_at = 'infinity')::int AS blocked,
      min(error) AS error
    FROM (${inQueue(IS_COUNTED, String(MOST_COUNTED))}) AS it, LATERAL (
      SELECT run_at, error FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT 1
    ) AS head`,
};

export interface Kind {
  queue: string;
  type: string;
  keepsLatest?: boolean;
}

export interface Waiting {
  jobs: number;
  /** Those in groups that wait for an operator. */
  blocked: number;
  /** What one of their groups fails with. */
  error: string | null;
}

export async function queueHasOver(
  pool: StatementPool,
  queue: string,
  jobs: number,
): Promise<boolean> {
  const [count] = await pool.run<{ jobs: number }>(COUNT_QUEUE, [queue, jobs + 1]);
  return (count?.jobs ?? 0) > jobs;
}

/** The jobs of a type that had joined their groups by a time, and have not ended. */
export async function countWaiting(
  pool: StatementPool,
  { queue, type, keepsLatest = false }: Kind,
  by = 'infinity',
): Promise<Waiting> {
  return (await pool.run<Waiting>(COUNT_WAITING, [queue, type, by, keepsLatest]))[0] as Waiting;
}
