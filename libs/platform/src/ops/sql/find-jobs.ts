import { isUtf8 } from 'node:buffer';
import { DEFAULT_QUEUE, groupRef, metaOf } from '../../jobs/job.js';
import { traceIdOf } from '../../observability/tracing.js';
import type { JobDetail, JobFilter, JobState, JobSummary } from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';
import { IN_GROUP, JOB_IN_GROUP } from './in-group.js';
import { BY_STATE, DEAD, DELAYED, FAILING, QUEUED, SUMMARY } from './job-views.js';

const IN_ANY_OR_GROUP = `($1::smallint IS NULL OR ${IN_GROUP})`;
const QUEUED_IN_ANY_OR_GROUP = `${QUEUED} WHERE $1::smallint IS NULL OR ${JOB_IN_GROUP}`;

// Postgres stops at the first hit, so only a job that is merely waiting costs a scan.
const READ_JOB = `
  SELECT ${SUMMARY}, origin, tenant, meta, payload
  FROM (${[FAILING, DEAD, QUEUED_IN_ANY_OR_GROUP, DELAYED].join(' UNION ALL ')}) AS job
  WHERE ${IN_ANY_OR_GROUP} AND id = $3 LIMIT 1`;

const LONG_JOBS = `SELECT ${SUMMARY} FROM (${QUEUED}) AS job WHERE cursor IS NOT NULL ORDER BY seq LIMIT $1`;

/** The oldest of the jobs that have taken a checkpoint. */
export function listLongJobs(pool: OpsPool, limit: number): Promise<JobSummary[]> {
  return pool.run<JobSummary>({ text: LONG_JOBS }, [limit]);
}

/** Without a state in the filter, the failed jobs come first. */
export function listJobs(pool: OpsPool, filter: JobFilter): Promise<JobSummary[]> {
  const { group, type, limit } = filter;
  const states = filter.state ? [filter.state] : (Object.keys(BY_STATE) as JobState[]);
  const parts = states.map(
    (state, index) => `(
      SELECT ${SUMMARY} FROM (${BY_STATE[state].view}) AS job
      WHERE ${IN_ANY_OR_GROUP} AND state = $${5 + index} AND ($3::text IS NULL OR type = $3)
      ORDER BY ${BY_STATE[state].order} LIMIT $4
    )`,
  );
  // One statement, so that a job which changes its state meanwhile is listed once.
  const text = `SELECT * FROM (${parts.join(' UNION ALL ')}) AS found LIMIT $4`;
  return pool.run<JobSummary>({ text }, [...groupValues(group), type, limit, ...states]);
}

/** `group` only makes it quicker. */
export async function readJob(
  pool: OpsPool,
  id: string,
  group?: string,
): Promise<JobDetail | undefined> {
  type Row = JobSummary & {
    origin: number;
    tenant: string | null;
    meta: string | null;
    payload: Buffer | null;
  };
  const [row] = await pool.run<Row>({ text: READ_JOB }, [...groupValues(group), id]);
  if (!row) return undefined;
  const { tenant, meta, payload, ...summary } = row;
  const { source, traceparent, context = {} } = metaOf({ meta });
  const encoding = payload === null || isUtf8(payload) ? 'utf8' : 'base64';
  return {
    ...summary,
    ...(tenant && { tenant }),
    payload: payload?.toString(encoding) ?? null,
    encoding,
    source: source
      ? {
          topic: source.topic,
          partition: source.partition,
          offset: source.offset,
          key: source.encodedKey ?? source.key,
          headers: source.headers,
        }
      : null,
    context,
    traceId: traceIdOf(traceparent) ?? null,
  };
}

/** A key as the tables hold it: its origin, and its hash if it is too long. */
function groupValues(key: string | undefined): [number, string] | [null, null] {
  if (key === undefined) return [null, null];
  const { origin, group } = groupRef(DEFAULT_QUEUE, key);
  return [origin, group];
}
