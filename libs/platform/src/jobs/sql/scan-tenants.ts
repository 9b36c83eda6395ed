import { textArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef } from '../job.js';
import { groupColumns } from './columns.js';

// Skip scans, like that of the heads. They compare whole rows of the index `job_tenant`, because an
// `=` on its first columns would let Postgres walk the primary key in its place.
const TENANTS = {
  name: 'scan tenants',
  text: `
    WITH RECURSIVE walk (type, tenant, found) AS (
      SELECT $1::text COLLATE "C", $2::text COLLATE "C", 0
      UNION ALL
      SELECT next.*, found + 1 FROM walk, LATERAL (
        SELECT type, tenant FROM waybill.job
        WHERE tenant IS NOT NULL AND (type, tenant) > (walk.type, walk.tenant)
        ORDER BY type, tenant LIMIT 1
      ) AS next WHERE found < $3
    )
    SELECT type, tenant FROM walk WHERE found > 0 ORDER BY found`,
};

// Of an origin that is not in `$6`, the walk finds one group and passes on to the next origin.
const GROUPS = {
  name: 'scan groups of tenants',
  text: `
    WITH RECURSIVE walk (n, type, tenant, origin, queue, group_key, found) AS (
      SELECT n::int, type COLLATE "C", tenant COLLATE "C", origin, queue COLLATE "C", group_key COLLATE "C", 0
      FROM unnest($1::smallint[], $2::text[], $3::text[], $4::text[], $5::text[])
        WITH ORDINALITY AS it (origin, queue, group_key, type, tenant, n)
      UNION ALL
      SELECT n, next.*, found + 1 FROM walk, LATERAL (SELECT walk.origin = ANY ($6::smallint[])) AS it (owned),
      LATERAL (
        SELECT type, tenant, origin, queue, group_key FROM waybill.job
        WHERE tenant IS NOT NULL AND (type, tenant, origin, queue, group_key) > (walk.type, walk.tenant,
          walk.origin + (NOT owned)::int, CASE WHEN owned THEN walk.queue ELSE '' END, walk.group_key)
        ORDER BY type, tenant, origin, queue, group_key LIMIT 1
      ) AS next WHERE found < $7 AND (next.type, next.tenant) = (walk.type, walk.tenant)
    )
    SELECT n, origin, queue, group_key AS "group" FROM walk WHERE found > 0 ORDER BY found`,
};

const START: GroupRef = { origin: -1, queue: '', group: '' };

/** A tenant that has jobs of a type. */
export interface TenantRef {
  type: string;
  tenant: string;
}

/** Up to `limit` of them, in index order, from just past `after`. */
export function scanTenants(
  pool: StatementPool,
  after: TenantRef,
  limit: number,
): Promise<TenantRef[]> {
  return pool.run<TenantRef>(TENANTS, [after.type, after.tenant, limit]);
}

/**
 * For each tenant, up to `limit` groups in which it has jobs, from just past its `after`. Those of
 * other origins than `origins` only mark how far the walk has come.
 */
export async function scanGroupsOf(
  pool: StatementPool,
  tenants: (TenantRef & { after?: GroupRef })[],
  origins: number[],
  limit: number,
): Promise<GroupRef[][]> {
  const rows = await pool.run<GroupRef & { n: number }>(GROUPS, [
    ...groupColumns(tenants.map(({ after }) => after ?? START)),
    textArray(tenants.map((it) => it.type)),
    textArray(tenants.map((it) => it.tenant)),
    origins,
    limit,
  ]);
  const groups = tenants.map((): GroupRef[] => []);
  for (const { n, ...group } of rows) groups[n - 1]?.push(group);
  return groups;
}
