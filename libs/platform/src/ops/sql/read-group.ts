import { DEFAULT_QUEUE, groupRef } from '../../jobs/job.js';
import type * as api from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { IN_GROUP, QUEUES_OF_ORIGIN } from './in-group.js';
import { BY_STATE, MOST_READ, QUEUED, SUMMARY } from './job-views.js';
import { readOwnership } from './read-ownership.js';

const JOBS_PER_PAGE = 10;

const QUEUES = `SELECT queue FROM unnest(${QUEUES_OF_ORIGIN}) AS queue WHERE (
  SELECT true FROM waybill.job WHERE ${IN_GROUP} AND job.queue = queue.queue ORDER BY seq LIMIT 1
) ORDER BY queue`;

export async function readGroup(pool: OpsPool, key: string): Promise<api.GroupReport> {
  const { origin, group } = groupRef(DEFAULT_QUEUE, key);
  const begin = async (list: api.GroupList): Promise<[api.JobSummary[], api.ListSize]> => {
    const jobs = await readGroupJobs(pool, { ...list, key, offset: 0 });
    const isWhole = jobs.length < JOBS_PER_PAGE;
    return [jobs, isWhole ? { length: jobs.length } : await readSize(pool, key, list)];
  };
  // In the order in which a job moves, so that none slips between two reads.
  const [delayed, delayedSize] = await begin({ state: 'delayed' });
  const queues: api.GroupReport['queues'] = [];
  for (const { queue } of await pool.run<{ queue: string }>({ text: QUEUES }, [origin, group])) {
    const [jobs, size] = await begin({ queue });
    if (jobs.length > 0) queues.push({ queue, ...size, jobs });
  }
  const [dead, deadSize] = await begin({ state: 'dead' });
  const owner = (await readOwnership(pool)).owners[origin] ?? null;
  return { origin, owner, queues, delayed, dead, totals: { delayed: delayedSize, dead: deadSize } };
}

export function readGroupJobs(
  pool: OpsPool,
  { key, offset, ...list }: api.GroupJobsRequest,
): Promise<api.JobSummary[]> {
  const { rows, order, values } = sourceOf(key, list);
  const text = `SELECT ${SUMMARY} FROM ${rows} ORDER BY ${order} LIMIT ${JOBS_PER_PAGE} OFFSET $4`;
  return pool.run({ text }, [...values, offset]);
}

async function readSize(pool: OpsPool, key: string, list: api.GroupList): Promise<api.ListSize> {
  const { rows, values } = sourceOf(key, list);
  const text = `SELECT count(*)::int AS length FROM (SELECT FROM ${rows} LIMIT ${MOST_READ + 1}) AS first`;
  const [{ length } = { length: 0 }] = await pool.run<api.ListSize>({ text }, values);
  return length > MOST_READ ? { length: MOST_READ, capped: true } : { length };
}

function sourceOf(
  key: string,
  list: api.GroupList,
): { rows: string; order: string; values: unknown[] } {
  const { origin, group } = groupRef(DEFAULT_QUEUE, key);
  const [{ view, order }, column, name] =
    'queue' in list
      ? [{ view: QUEUED, order: 'seq' }, 'queue', list.queue]
      : [BY_STATE[list.state], 'state', list.state];
  const rows = `(${view}) AS job WHERE ${IN_GROUP} AND ${column} = $3`;
  return { rows, order, values: [origin, group, name] };
}
