import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import {
  FENCED_JOB_KEYS,
  fencedKeyColumns,
  IN_ITS_GROUP,
  JOINS_ITS_GROUP,
  STILL_OWNED,
} from './columns.js';
import { recording } from './record-history.js';

// A message that cannot be read replaces nothing, and nothing replaces it. Nor a job that is half done.
const OF_THE_TYPE = 'type = ANY ($8) AND refused IS NULL AND cursor IS NULL';

// The group then shows as failing while the newest job runs. Only a head may have an error.
const BECOMES_HEAD = `NOT EXISTS (
  SELECT FROM waybill.job
  WHERE ${IN_ITS_GROUP} AND job.seq > it.seq AND job.seq < it.newest AND NOT (${OF_THE_TYPE})
)`;

const SUPERSEDE = {
  name: 'supersede jobs',
  text: `
    WITH it AS MATERIALIZED (
      SELECT it.*, (
        SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} AND ${OF_THE_TYPE} ORDER BY seq DESC LIMIT 1
      ) AS newest, (
        SELECT failing_since FROM waybill.job WHERE ${IN_ITS_GROUP} AND job.seq = it.seq
      ) AS failing_since, (
        SELECT error FROM waybill.job WHERE ${IN_ITS_GROUP} AND job.seq = it.seq
      ) AS error
      FROM unnest(${FENCED_JOB_KEYS}, $6::int[], $7::smallint[])
        AS it (origin, queue, group_key, seq, epoch, attempts, starts)
      WHERE ${STILL_OWNED}
        AND (SELECT cursor FROM waybill.job WHERE ${IN_ITS_GROUP} AND job.seq = it.seq) IS NULL
    ), inherited AS (
      UPDATE waybill.job SET attempts = it.attempts, starts = it.starts, failing_since = it.failing_since,
        error = CASE WHEN it.error IS NOT NULL AND ${BECOMES_HEAD} THEN it.error END
      FROM it WHERE ${JOINS_ITS_GROUP} AND job.seq = it.newest
        AND (job.attempts, job.starts, job.failing_since IS NOT NULL)
          < (it.attempts, it.starts, it.failing_since IS NOT NULL)
    ), replaced AS (
      DELETE FROM waybill.job USING it
      WHERE ${JOINS_ITS_GROUP} AND ${OF_THE_TYPE} AND job.seq >= it.seq AND job.seq < it.newest
      RETURNING job.*
    ) ${recording('replaced', 'replaced', { arrived: 'created_at' })}`,
};

/**
 * Leaves each head's group with only its newest job of a type, which inherits the head's record.
 * `names` are all that the type has had.
 */
export async function supersedeJobs(
  pool: StatementPool,
  names: string[],
  heads: Job[],
): Promise<void> {
  const record = [heads.map((job) => job.attempts), heads.map((job) => job.starts)];
  await pool.run(SUPERSEDE, [...fencedKeyColumns(heads), ...record, names]);
}
