import type * as api from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { DEAD, FAILING, MOST_READ } from './job-views.js';
import { FAILED, filterValues, KIND, matching, membersOf } from './set-members.js';

const SETS_PER_PAGE = 25;
/** Each kind costs two probes of an index and a regular expression, so only so many are walked. */
const KINDS_WALKED = 2000;
/** Where there are more, the kinds of this many recent jobs are added, so that a new error shows. */
const RECENT_JOBS = 1000;

/** The nearest that an index comes to a state's newest jobs first. */
const RECENT: Record<api.FailedState, string> = {
  blocked: `${FAILING} AND run_at >= 'infinity' ORDER BY job.run_at DESC`,
  retrying: `${FAILING} AND run_at < 'infinity' ORDER BY job.run_at DESC`,
  dead: `${DEAD} ORDER BY seq DESC`,
};

/** A state's page. It goes from kind to kind, so a set costs the same however many jobs hide it. */
function pageOf(state: api.FailedState): string {
  const { jobs, place } = FAILED[state];
  const kindAfter = (condition: string): string =>
    `(SELECT ${KIND} FROM ${jobs} AND ${condition} ORDER BY ${KIND} LIMIT 1)`;
  return `(
    WITH RECURSIVE walk (kind, step) AS (
      SELECT ${kindAfter('true')}, 0
      UNION ALL
      SELECT ${kindAfter(`${KIND} > kind`)}, step + 1 FROM walk
      WHERE kind IS NOT NULL AND step < ${KINDS_WALKED}
    ), crowded AS (
      SELECT FROM walk WHERE step = ${KINDS_WALKED} AND kind IS NOT NULL
    ), recent AS (
      SELECT type, error, matches FROM (${matching(RECENT[state])} LIMIT ${RECENT_JOBS}) AS it
      WHERE EXISTS (TABLE crowded)
    ), newest AS (
      SELECT kind, type, error, since, ${place} AS place, matches,
        (to_char(since AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US') || kind) COLLATE "C" AS cursor
      FROM (
        SELECT kind FROM walk WHERE kind IS NOT NULL UNION SELECT ${KIND} FROM recent WHERE matches
      ) AS kinds, LATERAL (${membersOf(state, 'kind', 'DESC')} LIMIT 1) AS it
    ), ahead AS (
      SELECT * FROM newest WHERE matches AND coalesce(cursor < $4::json ->> '${state}', true)
    ), sets AS (
      SELECT '${state}' AS state, type, error, since AS latest, '${state} ' || kind AS key, cursor, jobs,
        errors, oldest, whole
      FROM (TABLE ahead ORDER BY cursor DESC LIMIT ${SETS_PER_PAGE}) AS shown, LATERAL (
        SELECT count(*) FILTER (WHERE matches)::int AS jobs,
          count(DISTINCT error COLLATE "C") FILTER (WHERE matches)::int AS errors,
          min(since) FILTER (WHERE matches) AS oldest, bool_and(matches) AS whole
        FROM (
          ${membersOf(state, 'kind', 'DESC', `${place} <= shown.place`)}
          LIMIT ${MOST_READ}
        ) AS members
      ) AS counted
    )
    SELECT '${state}' AS state, (
        SELECT coalesce(json_agg(json_build_object(
          'state', state, 'type', type, 'error', error, 'key', key, 'cursor', cursor, 'latest', latest,
          'since', oldest, 'jobs', jobs, 'errors', errors, 'capped', jobs = ${MOST_READ} OR NOT whole
        ) ORDER BY cursor DESC), '[]') FROM sets
      ) AS sets,
      (SELECT count(*)::int FROM ahead) AS ahead,
      EXISTS (TABLE crowded) AS crowded,
      false IN (SELECT matches FROM newest UNION SELECT matches FROM recent UNION SELECT whole FROM sets) AS "cutShort"
  )`;
}

// One statement, so that a job which changes its state meanwhile is listed once.
const PAGE = (Object.keys(FAILED) as api.FailedState[]).map(pageOf).join(' UNION ALL ');

interface StatePage {
  state: api.FailedState;
  sets: api.AlikeSet[];
  /** The sets on this page and after it. */
  ahead: number;
  crowded: boolean;
  cutShort: boolean;
}

/** Reads a bounded number of the failed jobs, or for a bounded time if a filter makes it look further. */
export async function readFailurePage(
  pool: OpsPool,
  { filter, before = {} }: api.FailurePageRequest,
  searchMs?: number,
): Promise<api.FailurePage> {
  const values = [...filterValues(filter, searchMs), JSON.stringify(before)];
  const pages = await pool.run<StatePage>({ text: PAGE }, values);
  return {
    sets: pages.flatMap(({ sets }) => sets),
    older: Object.fromEntries(pages.map(({ state, sets, ahead }) => [state, ahead - sets.length])),
    crowded: pages.filter(({ crowded }) => crowded).map(({ state }) => state),
    cutShort: pages.some(({ cutShort }) => cutShort),
  };
}
