import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';

/** The jobs of one type, in the whole service. */
export interface TypeBacklog {
  type: string;
  total: number;
  /** Those in groups where nothing is failing. */
  runnable: number;
  /** Groups whose head has failed and will be tried again. */
  retrying: number;
  /** Groups that wait for an operator. */
  blocked: number;
  delayed: number;
  dead: number;
  oldestSeconds: number;
}

/** The same, with what the consumers' limits go by. */
export interface CountedBacklog extends TypeBacklog {
  /** Runnable jobs, less those that piled up behind a failure which is now over. */
  unheld: number;
}

// Misleading statistics could make the join a nested loop, which is quadratic.
const PLAN =
  'SET LOCAL enable_nestloop = off; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0';

const COUNT = `
  WITH waiting AS (
    SELECT type, count(*) AS total,
      count(*) FILTER (WHERE failing.origin IS NULL) AS runnable,
      count(*) FILTER (WHERE failing.origin IS NULL AND seq > coalesce(last_seq, 0)) AS unheld,
      count(*) FILTER (WHERE error IS NOT NULL AND run_at IS DISTINCT FROM 'infinity') AS retrying,
      count(*) FILTER (WHERE run_at = 'infinity') AS blocked,
      min(created_at) AS oldest
    FROM waybill.job
    LEFT JOIN (SELECT DISTINCT origin, queue, group_key FROM waybill.job WHERE error IS NOT NULL) AS failing
      USING (origin, queue, group_key)
    LEFT JOIN waybill.held_group USING (origin, queue, group_key)
    GROUP BY type
  )
  SELECT type, coalesce(total, 0)::int AS total, coalesce(runnable, 0)::int AS runnable,
    coalesce(unheld, 0)::int AS unheld,
    coalesce(retrying, 0)::int AS retrying, coalesce(blocked, 0)::int AS blocked,
    coalesce(delayed, 0)::int AS delayed, coalesce(dead, 0)::int AS dead,
    greatest(date_part('epoch', now() - oldest), 0) AS "oldestSeconds"
  FROM waiting
  FULL JOIN (SELECT type, count(*) AS delayed FROM waybill.delayed_job GROUP BY type) AS delayed USING (type)
  FULL JOIN (SELECT type, count(*) AS dead FROM waybill.dead_job GROUP BY type) AS dead USING (type)`;

/** Reads every job, so it takes time in proportion to the backlog. */
export async function countBacklog(tx: EntityManager): Promise<CountedBacklog[]> {
  await tx.query(`${PLAN}; SET LOCAL lock_timeout = '1s'`);
  return libraryQuery<CountedBacklog>(tx, COUNT);
}
