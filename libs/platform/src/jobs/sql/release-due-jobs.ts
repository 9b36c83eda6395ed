import type { StatementPool } from '../../database/statement-pool.js';
import type { Hint } from '../job.js';
import { HINT_COLUMNS, IS_IT, MOVED_COLUMNS } from './columns.js';
import { PLACE, type Line } from './find-due.js';

/** What one statement may move. It takes one job even if that is larger. */
export interface Page {
  jobs: number;
  bytes: number;
}

export interface Release {
  released: Hint[];
  /** The lines that may have more, each with the place from which to look for it. */
  unfinished: Line[];
}

const IS_DUE = '<= coalesce($5::timestamptz, now())';
// `octet_length` reads a value's header, and not the value.
const BYTES = 'octet_length(payload) + coalesce(octet_length(meta), 0) AS bytes';

const frontOf = (isInLine: string, order: string): string => `
  SELECT origin, queue, group_key, due_at, seq, ${BYTES} FROM waybill.delayed_job
  WHERE ${isInLine} AND type = line.type AND (due_at, seq) >= (line."dueAt", line.seq) AND due_at ${IS_DUE}
  ORDER BY ${order} LIMIT $3 FOR UPDATE SKIP LOCKED`;

/*
 * Each line picks its share of jobs. A pick only earns its group a turn, which goes to the group's
 * earliest job of whatever type, so that no line lets a job overtake within a group. The page is
 * filled in the order of the bytes that a line has had, so large jobs do not crowd out small ones.
 * A job that another transaction has locked holds back the later ones of its group.
 */
const RELEASE = {
  name: 'release due jobs',
  text: `
    WITH retried AS (
      UPDATE waybill.job SET run_at = NULL FROM (
        SELECT origin, queue, group_key, seq FROM waybill.job
        WHERE error IS NOT NULL AND run_at ${IS_DUE}
        ORDER BY run_at LIMIT $2 FOR UPDATE SKIP LOCKED
      ) AS it
      WHERE ${IS_IT}
      RETURNING job.origin, job.queue, job.group_key, job.type, job.tenant
    ), picked AS MATERIALIZED (
      SELECT line.type, line.tenant, front.* FROM json_to_recordset($1)
        AS line (type text, tenant text, "dueAt" timestamptz, seq bigint),
      LATERAL (
        SELECT *, sum(bytes) OVER so_far - bytes AS turn, row_number() OVER so_far AS nth, count(*) OVER () AS picks
        FROM (
          SELECT * FROM (${frontOf('line.tenant IS NULL', 'due_at, seq')}) AS of_type
          UNION ALL
          SELECT * FROM (${frontOf('tenant = ANY (ARRAY[line.tenant]) AND line.tenant IS NOT NULL', 'tenant, due_at, seq')}) AS of_tenant
        ) AS it WINDOW so_far AS (ORDER BY due_at, seq)
      ) AS front
    ), earliest AS (
      SELECT origin, queue, group_key, first.*,
        it.turn + sum(bytes) OVER (PARTITION BY origin, queue, group_key ORDER BY due_at, seq) - bytes AS turn
      FROM (
        SELECT origin, queue, group_key, count(DISTINCT seq) AS picks, min(turn) AS turn FROM picked GROUP BY 1, 2, 3
      ) AS it, LATERAL (
        SELECT ctid, due_at, seq, ${BYTES} FROM waybill.delayed_job
        WHERE (origin, queue, group_key) = (it.origin, it.queue, it.group_key)
        ORDER BY due_at, seq LIMIT it.picks
      ) AS first
    ), paged AS MATERIALIZED (
      SELECT *, sum(bytes) OVER (ORDER BY turn, due_at, seq) - bytes < $4::bigint AS fits FROM earliest
    ), locked AS MATERIALIZED (
      SELECT ctid FROM waybill.delayed_job WHERE ctid = ANY (ARRAY(SELECT ctid FROM paged WHERE fits))
      FOR UPDATE SKIP LOCKED
    ), due AS (
      DELETE FROM waybill.delayed_job WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM (
          SELECT ctid, bool_and(ctid IN (TABLE locked)) OVER so_far AS is_free FROM paged
          WINDOW so_far AS (PARTITION BY origin, queue, group_key ORDER BY due_at, seq)
        ) AS it WHERE is_free
      ))
      RETURNING *
    ), joined AS (
      INSERT INTO waybill.job (${MOVED_COLUMNS}, payload)
      SELECT ${MOVED_COLUMNS}, payload FROM due ORDER BY due_at, seq
      RETURNING origin, queue, group_key, type, tenant
    )
    SELECT (
      SELECT coalesce(json_agg(hint), '[]') FROM (
        SELECT ${HINT_COLUMNS} FROM retried UNION ALL SELECT ${HINT_COLUMNS} FROM joined
      ) AS hint
    ) AS released, (
      SELECT coalesce(json_agg(json_build_object('type', type, 'tenant', tenant, ${PLACE})), '[]') FROM picked
      WHERE nth = 1 AND (picks = $3 OR (SELECT NOT bool_and(fits) FROM paged))
    ) AS unfinished`,
};

const RESTART_BACKOFFS = {
  name: 'restart backoffs',
  text: `
    WITH restarted AS (
      UPDATE waybill.job SET run_at = now() + (run_at - failed_at), failed_at = now() FROM (
        SELECT origin, queue, group_key, seq FROM waybill.job
        WHERE error IS NOT NULL AND run_at > now() AND run_at < 'infinity' AND failed_at > now()
        ORDER BY run_at LIMIT $1 FOR UPDATE SKIP LOCKED
      ) AS it
      WHERE ${IS_IT} RETURNING 1
    )
    SELECT count(*)::int AS jobs FROM restarted`,
};

/**
 * Ends the backoffs that are over, and moves due delayed jobs to their groups' tails, as of `now`.
 * The `lines` get equal shares of the page.
 */
export async function releaseDueJobs(
  pool: StatementPool,
  lines: Line[],
  { jobs, bytes }: Page,
  now?: Date,
): Promise<Release> {
  const share = Math.ceil(jobs / Math.max(1, lines.length));
  const values = [JSON.stringify(lines), jobs, share, bytes, now?.toISOString()];
  return (await pool.run<Release>(RELEASE, values))[0] as Release;
}

/** Starts anew up to `limit` backoffs that began later than it now is. Returns how many. */
export async function restartBackoffs(pool: StatementPool, limit: number): Promise<number> {
  return (await pool.run<{ jobs: number }>(RESTART_BACKOFFS, [limit]))[0]?.jobs ?? 0;
}
