import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { GroupRef, Hint } from '../../jobs/job.js';
import { HINT_COLUMNS } from '../../jobs/sql/columns.js';
import { entriesWith } from '../../jobs/sql/record-history.js';
import { publishJobType } from '../../kafka/outbox/outbox.js';
import type { ErasureCounts, Candidates } from '../api/erasure.js';
import { IN_GROUP, JOB_IN_GROUP } from './in-group.js';

const CANDIDATES_LISTED = 100;

/**
 * What to erase: a group, and refused messages of other groups. The inbox keeps its hashes of the
 * messages' ids, so that a repeat of an erased message is still dropped.
 */
export interface Target extends Omit<GroupRef, 'queue'> {
  alsoIds: string[];
}

const IS_UNSENT = `starts_with(queue, '${publishJobType('')}')`;
const IS_NAMED = 'id = ANY ($3::uuid[]) AND refused IS NOT NULL';
const DEAD_LETTERS = `waybill.dead_job WHERE ${IN_GROUP} OR (${IS_NAMED})`;
const NAMED_ELSEWHERE = `${IS_NAMED} AND NOT ${IN_GROUP}`;
const ENTRIES = `waybill.history WHERE (${entriesWith('group_key', '$2')}) OR id = ANY (ARRAY(
  SELECT id FROM waybill.dead_job WHERE ${NAMED_ELSEWHERE}
  UNION ALL SELECT id FROM waybill.job WHERE ${NAMED_ELSEWHERE}
))`;

// One statement, so that a job that moves from one table to another is seen in one of them.
const COUNT = `
  SELECT count(*) FILTER (WHERE NOT ${IS_UNSENT})::int AS jobs,
    (SELECT count(*)::int FROM waybill.delayed_job WHERE ${IN_GROUP}) AS timers,
    (SELECT count(*)::int FROM ${DEAD_LETTERS}) AS "deadLetters",
    count(*) FILTER (WHERE ${IS_UNSENT})::int AS "unsentMessages",
    (SELECT count(*)::int FROM waybill.process WHERE ${IN_GROUP}) AS processes,
    (SELECT count(*)::int FROM ${ENTRIES}) AS history
  FROM (
    SELECT queue FROM waybill.job WHERE ${JOB_IN_GROUP}
    UNION ALL SELECT queue FROM waybill.job WHERE ${NAMED_ELSEWHERE}
  ) AS job`;

const DELETE_JOBS = `
  WITH own AS (DELETE FROM waybill.job WHERE ${JOB_IN_GROUP} RETURNING origin, queue, group_key, type, tenant),
    named AS (DELETE FROM waybill.job WHERE ${NAMED_ELSEWHERE} RETURNING origin, queue, group_key, type, tenant)
  SELECT ${HINT_COLUMNS}, ${IS_UNSENT} AS "isUnsent", count(*)::int
  FROM (TABLE own UNION ALL TABLE named) AS deleted GROUP BY 1, 2, 3, 4, 5`;

// A batch that was kept whole is still packed, so there is no telling what it holds.
const CANDIDATES = `
  SELECT id, type, group_key AS "group", count(*) OVER ()::int AS total FROM (
    SELECT 1 AS part, seq, id, type, origin, group_key, meta, refused, payload FROM waybill.dead_job
    UNION ALL SELECT 2, seq, id, type, origin, group_key, meta, refused, raw FROM waybill.job
  ) AS kept
  WHERE refused IS NOT NULL AND NOT ${IN_GROUP} AND id <> ALL ($3::uuid[])
    AND (position($4::bytea IN payload) > 0 OR strpos(meta, $5) > 0 OR refused = 'batch')
  ORDER BY part, seq LIMIT ${CANDIDATES_LISTED}`;

export async function countGroup(tx: EntityManager, target: Target): Promise<ErasureCounts> {
  const { origin, group, alsoIds } = target;
  const [counts] = await libraryQuery<ErasureCounts>(tx, COUNT, [origin, group, alsoIds]);
  return counts as ErasureCounts;
}

/**
 * Deletes from one table after another, in the order in which a job locks them and moves through
 * them. Returns what it deleted, and a hint for each queue that lost jobs.
 */
export async function deleteGroup(
  tx: EntityManager,
  { origin, group, alsoIds }: Target,
): Promise<{ counts: ErasureCounts; altered: Hint[] }> {
  const deleteFrom = async (rows: string, ...more: unknown[]): Promise<number> => {
    const text = `WITH deleted AS (DELETE FROM ${rows} RETURNING 1) SELECT count(*)::int FROM deleted`;
    return (
      (await libraryQuery<{ count: number }>(tx, text, [origin, group, ...more]))[0]?.count ?? 0
    );
  };
  // First, while the refused messages that it names are there. Writers never wait for its rows.
  const history = await deleteFrom(ENTRIES, alsoIds);
  const processes = await deleteFrom(`waybill.process WHERE ${IN_GROUP}`);
  const timers = await deleteFrom(`waybill.delayed_job WHERE ${IN_GROUP}`);
  type Deleted = Hint & { isUnsent: boolean; count: number };
  const altered = await libraryQuery<Deleted>(tx, DELETE_JOBS, [origin, group, alsoIds]);
  const deadLetters = await deleteFrom(DEAD_LETTERS, alsoIds);

  const counts = { jobs: 0, timers, deadLetters, unsentMessages: 0, processes, history };
  for (const { isUnsent, count } of altered) counts[isUnsent ? 'unsentMessages' : 'jobs'] += count;
  return { counts, altered };
}

/** Messages that were refused on arrival and filed under another group, but may be about `key`. */
export async function findCandidates(
  tx: EntityManager,
  { origin, group, alsoIds }: Target,
  key: string,
): Promise<Candidates> {
  // In `meta`, the key or a header that is exactly this text.
  const values = [origin, group, alsoIds, Buffer.from(key), JSON.stringify(key)];
  const rows = await libraryQuery<Candidates['listed'][number] & { total: number }>(
    tx,
    CANDIDATES,
    values,
  );
  return { total: rows[0]?.total ?? 0, listed: rows.map(({ total: _, ...letter }) => letter) };
}
