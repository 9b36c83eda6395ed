import type { StatementPool } from '../../database/statement-pool.js';
import { IN_ITS_GROUP } from './columns.js';

/** Smaller groups are not worth a row each, and in an outage every group may be failing. */
const MIN_JOBS = 10;

// In key order, so that two instances cannot deadlock.
const NOTE = {
  name: 'note held groups',
  text: `
    INSERT INTO waybill.held_group (origin, queue, group_key, last_seq)
    SELECT it.origin, it.queue, it.group_key, tail.seq
    FROM (SELECT DISTINCT origin, queue, group_key FROM waybill.job WHERE error IS NOT NULL) AS it,
    LATERAL (SELECT FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq OFFSET ${MIN_JOBS - 1} LIMIT 1) AS enough,
    LATERAL (SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq DESC LIMIT 1) AS tail
    WHERE tail.seq > coalesce((
      SELECT last_seq FROM waybill.held_group AS held
      WHERE (held.origin, held.queue, held.group_key) = (it.origin, it.queue, it.group_key)
    ), 0)
    ORDER BY 1, 2, 3
    ON CONFLICT (origin, queue, group_key) DO UPDATE SET last_seq = excluded.last_seq`,
};

const FORGET = {
  name: 'forget held groups',
  text: `
    DELETE FROM waybill.held_group WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM waybill.held_group AS it
      WHERE coalesce((SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT 1) > last_seq, true)
      FOR UPDATE SKIP LOCKED
    ))`,
};

/** Records how far the line behind each failing job reaches. */
export async function noteHeldGroups(pool: StatementPool): Promise<void> {
  await pool.run(NOTE);
}

/** Drops the record of each group that has caught up. */
export async function forgetHeldGroups(pool: StatementPool): Promise<void> {
  await pool.run(FORGET);
}
