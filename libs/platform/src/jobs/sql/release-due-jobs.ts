import type { StatementPool } from '../../database/statement-pool.js';
import type { Hint } from '../job.js';
import { HINT_COLUMNS, IS_IT, MOVED_COLUMNS } from './columns.js';

const RELEASE = {
  name: 'release due jobs',
  text: `
    WITH retried AS (
      UPDATE waybill.job SET run_at = NULL FROM (
        SELECT origin, queue, group_key, seq FROM waybill.job
        WHERE error IS NOT NULL AND run_at <= coalesce($2, now())
        ORDER BY run_at LIMIT $1 FOR UPDATE SKIP LOCKED
      ) AS it
      WHERE ${IS_IT}
      RETURNING job.origin, job.queue, job.group_key, job.type, job.tenant
    ), due AS (
      DELETE FROM waybill.delayed_job WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM waybill.delayed_job WHERE due_at <= coalesce($2, now())
        ORDER BY due_at, seq LIMIT $1 FOR UPDATE SKIP LOCKED
      ))
      RETURNING *
    ), joined AS (
      INSERT INTO waybill.job (${MOVED_COLUMNS}, payload)
      SELECT ${MOVED_COLUMNS}, payload FROM due ORDER BY due_at, seq
      RETURNING origin, queue, group_key, type, tenant
    )
    SELECT ${HINT_COLUMNS} FROM retried UNION ALL SELECT ${HINT_COLUMNS} FROM joined`,
};

// Not min(): planned for an empty table, that reads every row.
const NEXT_DUE = {
  name: 'next due job',
  text: `
    SELECT date_part('epoch', least(
      (SELECT run_at FROM waybill.job WHERE error IS NOT NULL ORDER BY run_at LIMIT 1),
      (SELECT due_at FROM waybill.delayed_job ORDER BY due_at LIMIT 1),
      now() + interval '1 hour'
    ) - now()) * 1000 AS ms`,
};

/** Ends the backoffs that are over and moves due delayed jobs to their groups' tails, as of `now`. */
export function releaseDueJobs(pool: StatementPool, limit: number, now?: Date): Promise<Hint[]> {
  return pool.run<Hint>(RELEASE, [limit, now?.toISOString()]);
}

export async function millisUntilNextDue(pool: StatementPool): Promise<number> {
  const [row] = await pool.run<{ ms: number }>(NEXT_DUE);
  return row?.ms ?? 0;
}
