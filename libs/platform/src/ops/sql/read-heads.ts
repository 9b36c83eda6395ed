import type { GroupRef } from '../../jobs/job.js';
import { groupColumns } from '../../jobs/sql/columns.js';
import type { OpsPool } from '../ops-pool.js';

interface Head {
  /** The group's place in the list that was given. */
  at: number;
  type: string;
  hasFailed: boolean;
  /** The living instance that has the group's origin. */
  owner: string | null;
}

const READ = `
  SELECT (n - 1)::int AS at, type, run_at IS NOT NULL AS "hasFailed", (
    SELECT id FROM waybill.lease JOIN waybill.instance ON id = owner
    WHERE lease.origin = it.origin AND groups IS NULL AND expires_at > now()
  ) AS owner
  FROM unnest($1::smallint[], $2::text[], $3::text[]) WITH ORDINALITY AS it (origin, queue, key, n), LATERAL (
    SELECT type, run_at FROM waybill.job
    WHERE (origin, queue, group_key) = (it.origin, it.queue, it.key) ORDER BY seq LIMIT 1
  ) AS head`;

/** The first job of each group that has one. */
export function readHeads(pool: OpsPool, groups: GroupRef[]): Promise<Head[]> {
  return pool.run<Head>({ text: READ }, groupColumns(groups));
}
