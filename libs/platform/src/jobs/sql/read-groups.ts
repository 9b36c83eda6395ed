import { plainArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { GroupRef, Job } from '../job.js';
import { groupColumns, IN_ITS_GROUP, IS_IT, JOB_KEYS, keyColumns } from './columns.js';

/** Larger jobs are read ahead without their content, which bounds the memory that takes. */
const INLINE_BYTES = 2048;

const FROM_ITS_FLOOR = `${IN_ITS_GROUP} AND job.seq >= it.floor`;

// What nearly every job has is sent as NULL, which costs neither side anything. A timer is
// loaded just before its run, which shows whether it has been cancelled since.
const READ = {
  name: 'read groups',
  rowMode: 'array',
  text: `
    SELECT it.n::int, ahead.seq, id, nullif(type, $5), nullif(attempts, 0), nullif(starts, 0),
      nullif(waiting, false), nullif(refused IS NOT NULL, false), "createdAt", bytes,
      CASE WHEN plain AND bytes <= ${INLINE_BYTES} THEN payload END,
      CASE WHEN plain AND bytes <= ${INLINE_BYTES} THEN meta END, tenant
    FROM unnest($1::smallint[], $2::text[], $3::text[], $7::bigint[])
      WITH ORDINALITY AS it (origin, queue, group_key, floor, n),
    LATERAL (
      SELECT seq, id, type, tenant, attempts, starts, payload, meta, refused, run_at IS NOT NULL AS waiting,
        timer IS NULL AND waited IS NULL AND cursor IS NULL AS plain,
        date_part('epoch', created_at) * 1000 AS "createdAt",
        octet_length(payload) + coalesce(octet_length(meta), 0) AS bytes
      FROM waybill.job WHERE ${FROM_ITS_FLOOR} ORDER BY seq LIMIT $4
    ) AS ahead
    WHERE (SELECT run_at IS NULL AND type <> ALL ($6::text[]) FROM waybill.job WHERE ${FROM_ITS_FLOOR} ORDER BY seq LIMIT 1)
    ORDER BY it.n, ahead.seq`,
};

const LOAD = {
  name: 'load jobs',
  text: `
    SELECT job.seq, payload, meta, timer, waited, cursor, checkpoints
    FROM unnest(${JOB_KEYS}) AS it (origin, queue, group_key, seq) JOIN waybill.job ON ${IS_IT}`,
};

type Row = [
  n: number,
  seq: string,
  id: string,
  type: string | null,
  attempts: number | null,
  starts: number | null,
  waiting: true | null,
  refused: true | null,
  createdAt: number,
  bytes: number,
  payload: string | null,
  meta: string | null,
  tenant: string | null,
];

export interface Reading {
  depth: number;
  /** The type that most of the jobs are expected to have. */
  type: string;
  /** Today's name for a type's former one. */
  renamed?: ReadonlyMap<string, string>;
  /** Nothing is read of a group whose head has one of these types. */
  paused?: string[];
}

/** For each group, up to `depth` jobs from its head on, stopping short of one that must wait. */
export async function readGroups(
  pool: StatementPool,
  groups: (GroupRef & { epoch: string; floor?: number })[],
  { depth, type: expected, renamed, paused = [] }: Reading,
): Promise<Job[][]> {
  const jobs = groups.map((): Job[] => []);
  let stopped = 0;
  const floors = plainArray(groups.map((it) => it.floor ?? 0));
  const values = [...groupColumns(groups), depth, expected, paused, floors];
  for (const row of await pool.run<Row>(READ, values)) {
    const [n, seq, id, type, attempts, starts, waiting, refused, createdAt, bytes, payload, meta] =
      row;
    if (waiting) stopped = n;
    const owner = groups[n - 1];
    if (!owner || n === stopped) continue;
    const job: Job = {
      origin: owner.origin,
      queue: owner.queue,
      group: owner.group,
      epoch: owner.epoch,
      seq,
      id,
      type: type === null ? expected : (renamed?.get(type) ?? type),
      tenant: row[12],
      attempts: attempts ?? 0,
      starts: starts ?? 0,
      createdAt,
      bytes,
      loaded: payload !== null,
      refused: refused ?? false,
      payload: payload ?? '',
      meta,
    };
    jobs[n - 1]?.push(job);
  }
  return jobs;
}

/** The same jobs with their content, or nothing if one of them is gone. */
export async function loadJobs(pool: StatementPool, jobs: Job[]): Promise<Job[] | undefined> {
  const large = jobs.filter((job) => !job.loaded);
  type Content = 'payload' | 'meta' | 'timer' | 'waited' | 'cursor' | 'checkpoints';
  const rows = await pool.run<Pick<Job, 'seq' | Content>>(LOAD, keyColumns(large));
  if (rows.length < large.length) return undefined;
  const content = new Map(rows.map((row) => [row.seq, row]));
  return jobs.map((job) => ({ ...job, ...content.get(job.seq), loaded: true }));
}
