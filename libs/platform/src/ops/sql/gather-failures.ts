import type { Failures, FailureSet } from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { someFailed } from './job-views.js';

const SETS_PER_STATE = 25;

const GATHER = `
  SELECT state, type, error, jobs, to_json(since) AS since, total FROM (
    SELECT state, type, error, count(*)::int AS jobs, min(since) AS since,
      count(*) OVER ()::int AS total,
      row_number() OVER (PARTITION BY state ORDER BY count(*) DESC, min(since), type, error) AS rank
    FROM (${someFailed()}) AS job
    GROUP BY state, type, error
  ) AS sets
  WHERE rank <= ${SETS_PER_STATE} ORDER BY state, rank`;

/** Reads a bounded number of the failed jobs, and none of those that wait behind them. */
export async function gatherFailures(pool: OpsPool): Promise<Failures> {
  const rows = await pool.run<FailureSet & { total: number }>({ text: GATHER });
  return {
    sets: rows.map(({ total: _, ...set }) => set),
    more: (rows[0]?.total ?? 0) - rows.length,
  };
}
