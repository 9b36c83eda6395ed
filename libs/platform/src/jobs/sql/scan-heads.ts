import { plainArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef, Hint } from '../job.js';

// A skip scan: one index probe for each group, however long its backlog. A step that finds no head
// moves on to the next origin. The walk counts its finds, so neither its end nor its order rests
// on the plan.
const SCAN = {
  name: 'scan heads',
  text: `
    WITH RECURSIVE walk (nth, queue, group_key, type, tenant, runnable, found) AS (
      SELECT 1, $2::text COLLATE "C", $3::text COLLATE "C", NULL::text COLLATE "C", NULL::text COLLATE "C",
        false, 0
      UNION ALL
      SELECT nth + (head.type IS NULL)::int, coalesce(head.queue, ''), coalesce(head.group_key, ''),
        head.type, head.tenant, head.run_at IS NULL, found + (head.type IS NOT NULL)::int
      FROM walk LEFT JOIN LATERAL (
        SELECT queue, group_key, type, tenant, run_at FROM waybill.job
        WHERE origin = ($1::smallint[])[nth] AND (queue, group_key) > (walk.queue, walk.group_key)
        ORDER BY queue, group_key, seq LIMIT 1
      ) AS head ON true
      WHERE nth <= cardinality($1::smallint[]) AND found < $4
    )
    SELECT ($1::smallint[])[nth] AS origin, queue, group_key AS "group", type, tenant, runnable
    FROM walk WHERE type IS NOT NULL ORDER BY found`,
};

export interface Head extends Hint {
  runnable: boolean;
}

/** The heads of up to `limit` groups of `origins`, in index order, from just past `after`. */
export function scanHeads(
  pool: StatementPool,
  origins: number[],
  after: GroupRef | undefined,
  limit: number,
): Promise<Head[]> {
  const left = origins.filter((origin) => origin >= (after?.origin ?? 0)).toSorted((a, b) => a - b);
  const { queue, group } = after && after.origin === left[0] ? after : { queue: '', group: '' };
  return pool.run<Head>(SCAN, [plainArray(left), queue, group, limit]);
}
