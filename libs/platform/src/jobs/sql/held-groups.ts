import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef } from '../job.js';
import { groupColumns, IN_ITS_GROUP } from './columns.js';

/** Smaller groups are not worth a row each, and in an outage every group may be failing. */
export const MIN_HELD_JOBS = 10;
const CHECKED_AT_ONCE = 1000;

// In key order, so that two instances cannot deadlock.
const note = (groups: string): string => `
    INSERT INTO waybill.held_group (origin, queue, group_key, last_seq)
    SELECT it.origin, it.queue, it.group_key, tail.seq
    FROM ${groups} AS it (origin, queue, group_key),
    LATERAL (SELECT FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq OFFSET ${MIN_HELD_JOBS - 1} LIMIT 1) AS enough,
    LATERAL (SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq DESC LIMIT 1) AS tail
    WHERE tail.seq > coalesce((
      SELECT last_seq FROM waybill.held_group AS held
      WHERE (held.origin, held.queue, held.group_key) = (it.origin, it.queue, it.group_key)
    ), 0)
    ORDER BY 1, 2, 3
    ON CONFLICT (origin, queue, group_key) DO UPDATE SET last_seq = excluded.last_seq`;

const NOTE_ALL = {
  name: 'note all held groups',
  text: note('(SELECT DISTINCT origin, queue, group_key FROM waybill.job WHERE error IS NOT NULL)'),
};
const NOTE = {
  name: 'note held groups',
  text: note('unnest($1::smallint[], $2::text[], $3::text[])'),
};

const FORGET = {
  name: 'forget held groups',
  text: `
    WITH checked AS MATERIALIZED (
      SELECT ctid, * FROM waybill.held_group WHERE (origin, queue, group_key) > ($1, $2, $3)
      ORDER BY origin, queue, group_key LIMIT ${CHECKED_AT_ONCE}
    ), forgotten AS (
      DELETE FROM waybill.held_group WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM waybill.held_group AS it
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM checked))
          AND coalesce((SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT 1) > last_seq, true)
        FOR UPDATE SKIP LOCKED
      ))
    )
    SELECT origin, queue, group_key AS "group" FROM checked ORDER BY 1, 2, 3 OFFSET ${CHECKED_AT_ONCE - 1}`,
};

/** Records how far the line behind a failing job reaches, in these groups or else in all. */
export async function noteHeldGroups(pool: StatementPool, groups?: GroupRef[]): Promise<void> {
  await (groups ? pool.run(NOTE, groupColumns(groups)) : pool.run(NOTE_ALL));
}

/**
 * Looks at a page of the records, and drops that of each group that has caught up. Returns where the
 * next page begins, or undefined after the last.
 */
export async function forgetHeldGroups(
  pool: StatementPool,
  after: GroupRef = { origin: -1, queue: '', group: '' },
): Promise<GroupRef | undefined> {
  return (await pool.run<GroupRef>(FORGET, [after.origin, after.queue, after.group]))[0];
}
