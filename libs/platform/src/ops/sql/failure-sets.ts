import type * as api from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { patternOf } from './error-pattern.js';
import { DEAD, MOST_READ, someFailed, SUMMARY } from './job-views.js';

const SETS_PER_PAGE = 25;
/** Finding a pattern costs far more than reading a row, so only so many errors of a state get one. */
const ERRORS_COMPARED = 5000;

const HOLDS_FILTER = `
  ($1 = '' OR strpos(lower(error), lower($1)) > 0 OR strpos(lower(type COLLATE "default"), lower($1)) > 0)`;
const FAILED = `(${someFailed(HOLDS_FILTER)}) AS job`;
const ALL_DEAD = `(${DEAD} WHERE ${HOLDS_FILTER}) AS job`;

/** Each distinct error among `jobs`. `pattern` is null for those beyond the newest. */
const errorsAmong = (jobs: string, compared = ERRORS_COMPARED): string => `
  SELECT *, CASE WHEN row_number() OVER (PARTITION BY state ORDER BY latest DESC, error) <= ${compared}
    THEN ${patternOf('error')} END AS pattern
  FROM (
    SELECT state, type, error, count(*) AS jobs, min(since) AS since, max(since) AS latest
    FROM ${jobs} GROUP BY state, type, error
  ) AS distinct_errors`;

const PAGE = `
  WITH errors AS MATERIALIZED (${errorsAmong(FAILED)}), sets AS (
    SELECT state, type, (array_agg(error ORDER BY latest DESC, error))[1] AS error,
      sum(jobs)::int AS jobs, count(*)::int AS errors, min(since) AS since, max(latest) AS latest,
      md5(concat_ws(' ', state, type, pattern)) AS key
    FROM errors WHERE pattern IS NOT NULL GROUP BY state, type, pattern
  ), placed AS (
    SELECT *, (to_char(latest AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US') || key) COLLATE "C" AS cursor
    FROM sets
  ), ahead AS (
    SELECT *, row_number() OVER (PARTITION BY state ORDER BY cursor DESC) AS place
    FROM placed WHERE coalesce(cursor < $2::json ->> state, true)
  )
  SELECT
    (SELECT coalesce(jsonb_agg(to_jsonb(ahead) - 'place' ORDER BY cursor DESC), '[]')
      FROM ahead WHERE place <= ${SETS_PER_PAGE}) AS sets,
    (SELECT coalesce(json_object_agg(state, sets), '{}')
      FROM (SELECT state, count(*) AS sets FROM ahead WHERE place > ${SETS_PER_PAGE} GROUP BY state) AS rest) AS older,
    (SELECT coalesce(sum(jobs), 0)::int FROM errors WHERE pattern IS NULL) AS "jobsLeftOut",
    ARRAY(SELECT state FROM errors GROUP BY state HAVING sum(jobs) >= ${MOST_READ} ORDER BY state) AS capped`;

// As a condition of its own, IN would be a join, which misleading statistics make quadratic.
const membersAmong = (jobs: string, compared?: number): string => `
  FROM ${jobs} WHERE state = $2 AND type = $3 AND (error IN (
    SELECT error FROM (${errorsAmong(`${jobs} WHERE state = $2`, compared)}) AS errors
    WHERE type = $3 AND pattern = ${patternOf('$4::text')}
  )) IS TRUE`;

const JOBS = `SELECT ${SUMMARY} ${membersAmong(FAILED)} ORDER BY seq DESC LIMIT $5`;
// This is read once, so every error is compared: a set's oldest jobs are the ones that must go first.
const idsAmong = (jobs: string): string =>
  `SELECT id ${membersAmong(jobs, Number.MAX_SAFE_INTEGER)} ORDER BY seq LIMIT $5`;

/** Reads a bounded number of the failed jobs, unless it must look further for those that a filter names. */
export async function readFailurePage(
  pool: OpsPool,
  { filter = '', before = {} }: api.FailurePageRequest,
): Promise<api.FailurePage> {
  const [page] = await pool.run<api.FailurePage>({ text: PAGE }, [filter, JSON.stringify(before)]);
  return page as api.FailurePage;
}

/** A set's newest jobs. */
export function readSetJobs(pool: OpsPool, set: api.SetRequest): Promise<api.JobSummary[]> {
  return pool.run({ text: JOBS }, valuesOf(set));
}

/** The ids of a set's oldest jobs, in the order in which a replay must take them. */
export async function readSetIds(pool: OpsPool, set: api.SetRequest): Promise<string[]> {
  // A group's older letters must not be overtaken by those that happen to be in view.
  const text = idsAmong(set.state === 'dead' ? ALL_DEAD : FAILED);
  return (await pool.run<{ id: string }>({ text }, valuesOf(set))).map(({ id }) => id);
}

function valuesOf({ filter = '', state, type, like, limit }: api.SetRequest): unknown[] {
  return [filter, state, type, like, limit];
}
