import type { StatementPool } from '../../database/library-pool.js';
import type { Job } from '../job.js';
import { FENCED_JOB_KEYS, fencedKeyColumns, IN_ITS_GROUP, STILL_OWNED } from './columns.js';

const SUPERSEDE = {
  name: 'supersede jobs',
  text: `
    WITH it AS MATERIALIZED (
      SELECT it.*, (
        SELECT seq FROM waybill.job WHERE ${IN_ITS_GROUP} AND type = $7 ORDER BY seq DESC LIMIT 1
      ) AS newest
      FROM unnest(${FENCED_JOB_KEYS}, $6::int[]) AS it (origin, queue, group_key, seq, epoch, attempts)
      WHERE ${STILL_OWNED}
    ), inherited AS (
      UPDATE waybill.job SET attempts = it.attempts FROM it
      WHERE ${IN_ITS_GROUP} AND job.seq = it.newest AND job.attempts < it.attempts
    )
    DELETE FROM waybill.job USING it WHERE ${IN_ITS_GROUP} AND type = $7 AND job.seq < it.newest`,
};

/** Leaves each head's group with only its newest job of `type`, which inherits the attempts. */
export async function supersedeJobs(
  pool: StatementPool,
  type: string,
  heads: Job[],
): Promise<void> {
  await pool.run(SUPERSEDE, [...fencedKeyColumns(heads), heads.map((job) => job.attempts), type]);
}
