import type { StatementPool } from '../../database/statement-pool.js';

/** The delayed jobs of a type, or of one tenant of it, in due order from a place on. */
export interface Line {
  type: string;
  tenant?: string;
  /** As text, since a `Date` would lose the microseconds. */
  dueAt: string;
  seq: string;
}

export interface Due {
  /** The types whose first delayed job is due. */
  lines: Line[];
  /** Until the next delayed job or retry. It is not above 0 if one is due. */
  inMs: number;
  /** Postgres's clock. */
  nowMs: number;
}

export type TenantOfType = Required<Pick<Line, 'tenant' | 'type'>>;

/** A line's place as JSON, whose form of a time does not depend on `DateStyle`. */
export const PLACE = `'dueAt', due_at, 'seq', seq::text`;

// A skip scan, with one index probe for each type. Not min(): planned for an empty table, that
// reads every row.
const FIND = {
  name: 'find due jobs',
  text: `
    WITH RECURSIVE head AS (
      (SELECT type, due_at, seq FROM waybill.delayed_job ORDER BY type, due_at, seq LIMIT 1)
      UNION ALL
      SELECT next.* FROM head, LATERAL (
        SELECT type, due_at, seq FROM waybill.delayed_job WHERE type > head.type
        ORDER BY type, due_at, seq LIMIT 1
      ) AS next
    )
    SELECT date_part('epoch', now()) * 1000 AS "nowMs",
      date_part('epoch', least(
        (SELECT run_at FROM waybill.job WHERE error IS NOT NULL ORDER BY run_at LIMIT 1),
        min(due_at), now() + interval '1 hour'
      ) - now()) * 1000 AS "inMs",
      coalesce(
        json_agg(json_build_object('type', type, ${PLACE})) FILTER (WHERE due_at <= coalesce($1, now())),
        '[]'
      ) AS lines
    FROM head`,
};

const TENANTS_SEEN = 2000;
const TENANTS_FOUND = 250;

const FIND_TENANTS = {
  name: 'find due tenants',
  text: `
    WITH RECURSIVE walk (tenant, type, due_at, seq, seen, found) AS (
      SELECT $1::text COLLATE "C", $2::text COLLATE "C", NULL::timestamptz, NULL::bigint, 0, 0
      UNION ALL
      SELECT next.*, seen + 1, found + (next.due_at <= now())::int FROM walk, LATERAL (
        SELECT tenant, type, due_at, seq FROM waybill.delayed_job
        WHERE tenant IS NOT NULL AND (tenant, type) > (walk.tenant, walk.type)
        ORDER BY tenant, type, due_at, seq LIMIT 1
      ) AS next
      WHERE seen < ${TENANTS_SEEN} AND found < ${TENANTS_FOUND}
    )
    SELECT coalesce(
        json_agg(json_build_object('type', type, 'tenant', tenant, ${PLACE})) FILTER (WHERE due_at <= now()),
        '[]'
      ) AS lines, (
        SELECT json_build_object('tenant', tenant, 'type', type) FROM walk
        WHERE seen = ${TENANTS_SEEN} OR found = ${TENANTS_FOUND}
      ) AS "stoppedAt"
    FROM walk`,
};

/** What is due as of `now`, which is by default Postgres's. */
export async function findDue(pool: StatementPool, now?: Date): Promise<Due> {
  return (await pool.run<Due>(FIND, [now?.toISOString()]))[0] as Due;
}

interface DueTenants {
  lines: Line[];
  /** Null if the walk has come to the end. */
  stoppedAt: TenantOfType | null;
}

/** Looks at a bounded number of tenants past `after`, for those whose first delayed job is due. */
export async function findDueTenants(
  pool: StatementPool,
  after: TenantOfType | null,
): Promise<DueTenants> {
  const from = [after?.tenant ?? '', after?.type ?? ''];
  return (await pool.run<DueTenants>(FIND_TENANTS, from))[0] as DueTenants;
}
