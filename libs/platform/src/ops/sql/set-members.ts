// The jobs of one set: those of one state whose errors are of one kind, which an index holds together.
import { DEFAULT_QUEUE, groupRef } from '../../jobs/job.js';
import type * as api from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { DEAD, FAILING, SUMMARY } from './job-views.js';

/** No index helps a filter, so it reads on for this long. The pool allows a statement 8 s. */
const SEARCH_MS = 3000;
/** So many jobs of each set are searched even after that, since a large set may take all the time. */
const ALWAYS_SEARCHED = 20;
/** A listing ends when its different errors have this many characters. A page shows them all. */
const MOST_ERROR_CHARS = 2_000_000;

export const KIND = 'waybill.kind_of_error(type, error)';
const REQUESTED = 'waybill.kind_of_error($4, $5)';

/** Each state's jobs, and the order of a set of them in its index, the oldest first. */
export const FAILED: Record<api.FailedState, { jobs: string; place: string }> = {
  blocked: { jobs: `(${FAILING}) AS job WHERE state = 'blocked'`, place: 'since' },
  retrying: { jobs: `(${FAILING}) AS job WHERE state = 'retrying'`, place: 'since' },
  dead: { jobs: `(${DEAD}) AS job WHERE true`, place: 'seq + 0' },
};

const HOLDS_FILTER = `($1 = '' OR group_key = $2
  OR strpos(lower(concat_ws(E'\\n', error, type, group_key) COLLATE "default"), lower($1)) > 0)`;

/** $1 to $3 of a statement that has `matching` in it. A long key is stored as its hash. */
export function filterValues(filter = '', searchMs = SEARCH_MS): unknown[] {
  return [filter, filter && groupRef(DEFAULT_QUEUE, filter).group, searchMs];
}

/**
 * Those of `jobs` that hold the filter, in their order. Once the time is up, the others come too,
 * with `matches` false, so that any LIMIT ends the search and its caller can tell.
 */
export const matching = (jobs: string): string => `
  SELECT * FROM (
    SELECT *, ${HOLDS_FILTER} AS matches, row_number() OVER (ROWS UNBOUNDED PRECEDING) AS n
    FROM (${jobs}) AS ordered
  ) AS searched
  WHERE matches OR (n > ${ALWAYS_SEARCHED} AND clock_timestamp() > statement_timestamp() + $3 * interval '1 ms')`;

/** The jobs that hold the filter, of the set whose kind is the SQL `kind`. */
export function membersOf(
  state: api.FailedState,
  kind: string,
  direction: 'ASC' | 'DESC',
  condition = 'true',
): string {
  const { jobs, place } = FAILED[state];
  return matching(
    `SELECT * FROM ${jobs} AND ${KIND} = ${kind} AND ${condition} ORDER BY ${place} ${direction}`,
  );
}

/** A page of a set's jobs, the newest first. */
export function readSetJobs(pool: OpsPool, set: api.SetRequest): Promise<api.JobSummary[]> {
  const { state, type, like, filter, limit, offset = 0 } = set;
  const text = `
    SELECT ${SUMMARY} FROM (${membersOf(state, REQUESTED, 'DESC')} LIMIT $6 OFFSET $7) AS page WHERE matches`;
  return pool.run({ text }, [...filterValues(filter), type, like, limit, offset]);
}

/** A set's oldest jobs, in the order in which a replay must take them. */
export async function readListing(
  pool: OpsPool,
  { state, type, like, filter, limit }: api.SetRequest,
  searchMs?: number,
): Promise<api.Listing> {
  type Row = { id: string; group: string; digest: string; error: string | null; matches: boolean };
  // Each error is sent once, and none beyond those that can be shown.
  const text = `
    SELECT id, group_key AS "group", digest, matches,
      CASE WHEN sum(length(error)) OVER (ORDER BY n) <= ${MOST_ERROR_CHARS} THEN error END AS error
    FROM (
      SELECT n, id, group_key, matches, md5(error) AS digest,
        CASE WHEN n = min(n) OVER (PARTITION BY md5(error)) THEN error END AS error
      FROM (${membersOf(state, REQUESTED, 'ASC')} LIMIT $6) AS members
    ) AS listed ORDER BY n`;
  const values = [...filterValues(filter, searchMs), type, like, limit + 1];
  const listing: api.Listing = { errors: [], jobs: [], more: false };
  const places = new Map<string, number>();
  for (const { id, group, digest, error, matches } of await pool.run<Row>({ text }, values)) {
    const place = places.get(digest) ?? listing.errors.length;
    const isNew = place === listing.errors.length;
    // A group's older letters must not be overtaken, so the list has no gaps.
    if (!matches || listing.jobs.length === limit || (isNew && error === null)) {
      return { ...listing, more: true };
    }
    if (isNew) places.set(digest, listing.errors.push(error as string) - 1);
    listing.jobs.push({ id, group, error: place });
  }
  return listing;
}
