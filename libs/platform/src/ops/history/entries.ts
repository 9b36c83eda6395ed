import type { Entry, MessagePlace } from '../api/history.js';
import { IN_GROUP, QUEUES_OF_ORIGIN } from '../sql/in-group.js';
import { MOST_READ } from '../sql/job-views.js';
import { JOB_STATE } from '../sql/states.js';

// History and the three tables that hold jobs, under the same column names.

const SHARED = 'id, type, group_key, cause, among, correlation, message';

/** Entries past the retention are left out, though their table may wait a little to be emptied. */
export const ended = (keepMs: string): string => `
  SELECT ${SHARED}, outcome, at, arrived, attempts, error, actor, false AS stored
  FROM waybill.history WHERE at > now() - ${keepMs}::float8 * interval '1 ms'`;

const QUEUED = `
  SELECT ${SHARED}, ${JOB_STATE} AS outcome, created_at AS at, created_at AS arrived, attempts, error,
    NULL AS actor, true AS stored
  FROM waybill.job`;

const DELAYED = `
  SELECT ${SHARED}, 'delayed' AS outcome, due_at AS at, NULL::timestamptz AS arrived, 0 AS attempts,
    NULL AS error, NULL AS actor, true AS stored
  FROM waybill.delayed_job`;

const DEAD = `
  SELECT ${SHARED}, CASE WHEN refused IS NULL THEN 'dead' ELSE 'refused' END AS outcome, died_at AS at,
    NULL::timestamptz AS arrived, attempts, error, NULL AS actor, true AS stored
  FROM waybill.dead_job`;

/** A dead letter can outlive its entry, or have none. Only then does it stand in for one. */
const unrecorded = (letters: string, keepMs: string): string => `
  SELECT * FROM (${letters}) AS letter
  WHERE NOT EXISTS (SELECT FROM (${ended(keepMs)}) AS entry WHERE entry.id = letter.id OFFSET 0)`;

/** The first `limit` jobs in each queue and table of the group whose origin is $1 and whose key is $2. */
export const storedInGroup = (limit: number, keepMs: string): string => `
  SELECT job.* FROM unnest(${QUEUES_OF_ORIGIN}) AS name,
    LATERAL (${QUEUED} WHERE ${IN_GROUP} AND queue = name ORDER BY seq LIMIT ${limit}) AS job
  UNION ALL (${DELAYED} WHERE ${IN_GROUP} ORDER BY queue, due_at LIMIT ${limit})
  UNION ALL (${unrecorded(`${DEAD} WHERE ${IN_GROUP} ORDER BY seq DESC LIMIT ${limit}`, keepMs)})`;

/** The newest dead letters that have no entry, of the group of the row `it`. */
export const unrecordedOfIt = (keepMs: string): string =>
  unrecorded(
    `${DEAD} WHERE (origin, group_key) = (it.origin, it.wanted) ORDER BY seq DESC LIMIT ${MOST_READ}`,
    keepMs,
  );

export const SOME_FAILING = `${QUEUED} WHERE error IS NOT NULL ORDER BY run_at DESC LIMIT ${MOST_READ}`;

/**
 * Stored jobs that meet `condition`. Only their group is indexed, since each index slows every job,
 * so this looks at no more than `MOST_READ` of each kind.
 */
export function storedWith(condition: string, keepMs: string): string {
  const among = (rows: string): string => `SELECT * FROM (${rows}) AS job WHERE ${condition}`;
  return [
    among(SOME_FAILING),
    among(`${QUEUED} ORDER BY origin, queue, group_key, seq LIMIT ${MOST_READ}`),
    among(`${DELAYED} ORDER BY type, due_at, seq LIMIT ${MOST_READ}`),
    unrecorded(among(`${DEAD} ORDER BY seq DESC LIMIT ${MOST_READ}`), keepMs),
  ].join(' UNION ');
}

export const instant = (time: string): string =>
  `to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;

/** The columns of a `Row`, from any of the views. */
export const ENTRY = `id, type, group_key AS "group", outcome, ${instant('at')} AS at,
  ${instant('arrived')} AS arrived, attempts, error, cause, among, correlation, message, actor, stored`;

/** A job that `RetryLater` only put off, and that then succeeded, has not failed. */
export const HAS_FAILED = "error IS NOT NULL AND (outcome <> 'done' OR attempts > 1)";

export type Row = Omit<Entry, 'message' | 'isStored'> & { message: string | null; stored: boolean };

export function toEntry({ message, stored, ...row }: Row): Entry {
  const place = message === null ? null : placeOf(message).place;
  return { ...row, message: place, ...(stored && { isStored: true }) };
}

/** Reads a `message` column. One that was published has no timestamp. */
export function placeOf(message: string): { place: MessagePlace; timestamp?: string } {
  const [topic = '', partition, offset, timestamp] = message.split(' ');
  return { place: { topic, partition: Number(partition), offset: Number(offset) }, timestamp };
}
