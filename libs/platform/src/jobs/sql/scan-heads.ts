import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef, Hint } from '../job.js';
import { groupColumns } from './columns.js';

const headAfter = (previous: string): string => `
  SELECT queue, group_key, type, run_at FROM waybill.job
  WHERE origin = start.origin AND (queue, group_key) > (${previous}.queue, ${previous}.group_key)
  ORDER BY queue, group_key, seq LIMIT 1`;

// A skip scan: one index probe for each group, however long its backlog.
const SCAN = {
  name: 'scan heads',
  text: `
    SELECT start.origin, head.queue, head.group_key AS "group", type, run_at IS NULL AS runnable
    FROM unnest($1::smallint[], $2::text[], $3::text[]) AS start (origin, queue, group_key),
    LATERAL (
      WITH RECURSIVE heads AS (
        (${headAfter('start')})
        UNION ALL
        SELECT next.* FROM heads, LATERAL (${headAfter('heads')}) AS next
      )
      SELECT * FROM heads
    ) AS head
    LIMIT $4`,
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
  const starts = origins
    .filter((origin) => origin >= (after?.origin ?? 0))
    .toSorted((a, b) => a - b)
    .map((origin) => (origin === after?.origin ? after : { origin, queue: '', group: '' }));
  return pool.run<Head>(SCAN, [...groupColumns(starts), limit]);
}
