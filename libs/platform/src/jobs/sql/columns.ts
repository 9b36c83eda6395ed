import { plainArray, textArray } from '../../database/arrays.js';
import type { GroupRef, Job, NewJob, Provenance } from '../job.js';

// Rows travel as one array for each column: a statement takes at most 65,535 parameters.

export function groupColumns(groups: GroupRef[]): (string | Buffer)[] {
  return [
    plainArray(groups.map((it) => it.origin)),
    textArray(groups.map((it) => it.queue)),
    textArray(groups.map((it) => it.group)),
  ];
}

/** Fills `JOB_KEYS`. */
export function keyColumns(jobs: Job[]): (string | Buffer)[] {
  return [...groupColumns(jobs), plainArray(jobs.map((job) => job.seq))];
}

/** Fills `FENCED_JOB_KEYS`. */
export function fencedKeyColumns(jobs: Job[]): (string | Buffer)[] {
  return [...keyColumns(jobs), plainArray(jobs.map((job) => job.epoch))];
}

/** Fills the columns `NEW_JOB_COLUMNS`. */
export function newJobColumns(
  jobs: Omit<NewJob, 'payload'>[],
  payloads: (string | null)[],
): (string | Buffer)[] {
  return [
    ...groupColumns(jobs),
    plainArray(jobs.map((job) => job.id)),
    textArray(jobs.map((job) => job.type)),
    textArray(jobs.map((job) => job.meta)),
    textArray(payloads),
  ];
}

/** For a column that few jobs have. `unnest` fills an empty array up with NULLs. */
export function sparseColumn<Name extends string>(
  jobs: { [Key in Name]?: string | null }[],
  name: Name,
): string | Buffer {
  return jobs.some((job) => job[name]) ? textArray(jobs.map((job) => job[name] ?? null)) : '{}';
}

/** Fills `provenanceArrays`. */
export function provenanceColumns(jobs: Provenance[]): (string | Buffer)[] {
  const plain = (name: 'cause' | 'among' | 'unrecorded'): string =>
    jobs.some((job) => job[name]) ? plainArray(jobs.map((job) => job[name] ?? 'NULL')) : '{}';
  const texts = [sparseColumn(jobs, 'correlation'), sparseColumn(jobs, 'message')];
  return [plain('cause'), plain('among'), ...texts, plain('unrecorded')];
}

export const PROVENANCE_COLUMNS = 'cause, among, correlation, message, unrecorded';

/** The parameters of `PROVENANCE_COLUMNS`, from the number `first` on. */
export function provenanceArrays(first: number): string {
  const types = ['uuid', 'int', 'text', 'text', 'boolean'];
  return types.map((type, index) => `$${first + index}::${type}[]`).join(', ');
}

export const NEW_JOB_COLUMNS = 'origin, queue, group_key, id, type, meta, payload';

/** What a job keeps as it moves from one table to another, besides its payload. */
export const MOVED_COLUMNS = `origin, queue, group_key, id, type, tenant, meta, timer, waited, ${PROVENANCE_COLUMNS}`;

/** A row of `waybill.job` as a dead letter holds it. */
export const PAYLOAD_BYTES =
  "CASE WHEN refused IS NULL THEN convert_to(payload, 'UTF8') ELSE raw END";

/** The parameters of `NEW_JOB_COLUMNS`, up to the payload. */
export const NEW_JOB_ARRAYS =
  '$1::smallint[], $2::text[], $3::text[], $4::uuid[], $5::text[], $6::text[]';

export const JOB_KEYS = '$1::smallint[], $2::text[], $3::text[], $4::bigint[]';
export const FENCED_JOB_KEYS = `${JOB_KEYS}, $5::bigint[]`;

/**
 * Joins `job` to rows of keys named `it`, by one index probe for each.
 *
 * A queue is often empty when it is analysed. Given a plain `=` on the index's first column,
 * Postgres then plans to walk the whole index, and keeps that plan while a backlog builds up.
 * `= ANY` leaves it no such plan.
 */
export const JOINS_ITS_GROUP =
  'job.origin = ANY (ARRAY[it.origin]) AND (job.queue, job.group_key) = (it.queue, it.group_key)';
export const IS_IT = `${JOINS_ITS_GROUP} AND job.seq = it.seq`;

/** For a subquery that reads one group in order, which `= ANY` would make it sort. */
export const IN_ITS_GROUP =
  '(job.origin, job.queue, job.group_key) = (it.origin, it.queue, it.group_key)';

/**
 * True while the lease of `it` holds, and keeps it so until the statement commits. The epoch is
 * locked FOR KEY SHARE, which holds a takeover back and lets renewals go on.
 */
export const STILL_OWNED = 'it.epoch = ANY ((SELECT waybill.fence($5))::bigint[])';

export const HINT_COLUMNS = 'origin, queue, group_key AS "group", type, tenant';

/** Text as Postgres can hold it, since it refuses NUL and half of a surrogate pair. */
export function storableText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\\0');
}

/** An error can be of any length. */
export function storableError(text: string): string {
  return storableText(text.slice(0, 2000));
}
