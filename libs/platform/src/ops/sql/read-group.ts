import { DEFAULT_QUEUE, groupRef } from '../../jobs/job.js';
import type { GroupReport, JobSummary } from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { listJobs } from './find-jobs.js';
import { IN_GROUP, QUEUES_OF_ORIGIN } from './in-group.js';
import { MOST_READ, QUEUED, SUMMARY } from './job-views.js';
import { readOwnership } from './read-ownership.js';

const JOBS_SHOWN = 10;

const QUEUES = `
  SELECT name AS queue, length FROM unnest(${QUEUES_OF_ORIGIN}) AS name, LATERAL (
    SELECT count(*)::int AS length FROM (
      SELECT FROM waybill.job WHERE ${IN_GROUP} AND queue = name ORDER BY seq LIMIT ${MOST_READ + 1}
    ) AS first
  ) AS line
  WHERE length > 0 ORDER BY name`;

const FIRST_JOBS = `
  SELECT ${SUMMARY} FROM (${QUEUED}) AS job
  WHERE (origin, group_key, queue) = ($1, $2, $3) ORDER BY seq LIMIT ${JOBS_SHOWN}`;

export async function readGroup(pool: OpsPool, key: string): Promise<GroupReport> {
  const { origin, group } = groupRef(DEFAULT_QUEUE, key);
  // In the order in which a job moves, so that none slips between two reads.
  const delayed = await listJobs(pool, { state: 'delayed', group, limit: JOBS_SHOWN });
  const lengths = await pool.run<{ queue: string; length: number }>({ text: QUEUES }, [
    origin,
    group,
  ]);
  const queues: GroupReport['queues'] = [];
  for (const { queue, length } of lengths) {
    const jobs = await pool.run<JobSummary>({ text: FIRST_JOBS }, [origin, group, queue]);
    const size = length > MOST_READ ? { length: MOST_READ, capped: true as const } : { length };
    if (jobs.length > 0) queues.push({ queue, ...size, jobs });
  }
  return {
    origin,
    owner: (await readOwnership(pool)).owners[origin] ?? null,
    queues,
    delayed,
    dead: await listJobs(pool, { state: 'dead', group, limit: JOBS_SHOWN }),
  };
}
