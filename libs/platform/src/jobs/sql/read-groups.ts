import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef, Job } from '../job.js';
import { isTimer } from '../timers.js';
import { groupColumns, IN_ITS_GROUP, IS_IT, JOB_KEYS, keyColumns } from './columns.js';

/** Larger jobs are read ahead without their content, which bounds the memory that takes. */
const INLINE_BYTES = 2048;

const READ = {
  name: 'read groups',
  text: `
    SELECT it.n::int, ahead.seq, id, type, attempts, starts, waiting, "createdAt", bytes,
      CASE WHEN bytes <= ${INLINE_BYTES} THEN payload END AS payload,
      CASE WHEN bytes <= ${INLINE_BYTES} THEN meta END AS meta
    FROM unnest($1::smallint[], $2::text[], $3::text[]) WITH ORDINALITY AS it (origin, queue, group_key, n),
    LATERAL (
      SELECT seq, id, type, attempts, starts, payload, meta, run_at IS NOT NULL AS waiting,
        date_part('epoch', created_at) * 1000 AS "createdAt",
        octet_length(payload) + coalesce(octet_length(meta), 0) AS bytes
      FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT $4
    ) AS ahead
    WHERE (SELECT run_at IS NULL FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT 1)
    ORDER BY it.n, ahead.seq`,
};

const LOAD = {
  name: 'load jobs',
  text: `
    SELECT job.seq, payload, meta
    FROM unnest(${JOB_KEYS}) AS it (origin, queue, group_key, seq) JOIN waybill.job ON ${IS_IT}`,
};

interface Row extends Pick<Job, 'seq' | 'id' | 'type' | 'attempts' | 'starts' | 'createdAt'> {
  n: number;
  waiting: boolean;
  bytes: number;
  payload: string | null;
  meta: string | null;
}

/**
 * For each group, up to `depth` jobs from its head on, stopping short of one that must wait.
 * `renamed` gives today's name for a type's former one.
 */
export async function readGroups(
  pool: StatementPool,
  groups: (GroupRef & { epoch: string })[],
  depth: number,
  renamed?: ReadonlyMap<string, string>,
): Promise<Job[][]> {
  const jobs = groups.map((): Job[] => []);
  let stopped = 0;
  for (const row of await pool.run<Row>(READ, [...groupColumns(groups), depth])) {
    if (row.waiting) stopped = row.n;
    const owner = groups[row.n - 1];
    if (!owner || row.n === stopped) continue;
    jobs[row.n - 1]?.push({
      origin: owner.origin,
      queue: owner.queue,
      group: owner.group,
      epoch: owner.epoch,
      seq: row.seq,
      id: row.id,
      type: renamed?.get(row.type) ?? row.type,
      attempts: row.attempts,
      starts: row.starts,
      createdAt: row.createdAt,
      bytes: row.bytes,
      // Loading a timer just before its run shows whether it has been cancelled since.
      loaded: row.payload !== null && !isTimer(row),
      payload: row.payload ?? '',
      meta: row.meta,
    });
  }
  return jobs;
}

/** The same jobs with their content, or nothing if one of them is gone. */
export async function loadJobs(pool: StatementPool, jobs: Job[]): Promise<Job[] | undefined> {
  const large = jobs.filter((job) => !job.loaded);
  const rows = await pool.run<Pick<Job, 'seq' | 'payload' | 'meta'>>(LOAD, keyColumns(large));
  if (rows.length < large.length) return undefined;
  const content = new Map(rows.map((row) => [row.seq, row]));
  return jobs.map((job) => ({ ...job, ...content.get(job.seq), loaded: true }));
}
