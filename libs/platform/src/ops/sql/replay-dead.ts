import type { DataSource, EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { GroupRef, Hint } from '../../jobs/job.js';
import { HINT_COLUMNS, NEW_JOB_COLUMNS, storableError } from '../../jobs/sql/columns.js';
import type { Selection } from '../api/index.js';
import { isSelected, selectionValues } from './states.js';

const PAGE_ROWS = 2000;
const PAGE_BYTES = 8_000_000;

export interface DeadLetter {
  seq: string;
  type: string;
  /** Then `payload` is a message's raw value. Otherwise it is a job's payload. */
  refusedOnArrival: boolean;
  payload: Buffer | null;
  /** Only of a letter that was refused on arrival. */
  meta: string | null;
}

const LOCK_PAGE = `
  SELECT seq, type, attempts = 0 AS "refusedOnArrival", payload, meta
  FROM (
    SELECT *, sum(coalesce(octet_length(payload), 0) + coalesce(octet_length(meta), 0))
      OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS ahead
    FROM (
      SELECT seq, type, attempts, payload, CASE WHEN attempts = 0 THEN meta END AS meta FROM waybill.dead_job
      WHERE ${isSelected("'dead'")} AND seq > $6 AND seq <= $7
      ORDER BY seq LIMIT ${PAGE_ROWS} FOR UPDATE
    ) AS locked
  ) AS page
  WHERE coalesce(ahead, 0) < ${PAGE_BYTES} ORDER BY seq`;

const REVIVE = `
  WITH revived AS (
    DELETE FROM waybill.dead_job
    USING unnest($1::bigint[], $2::text[], $3::smallint[], $4::text[]) AS it (seq, payload, origin, group_key)
    WHERE dead_job.seq = it.seq
    RETURNING it.seq, coalesce(it.origin, dead_job.origin) AS origin, queue,
      coalesce(it.group_key, dead_job.group_key) AS group_key, id, type, meta, it.payload
  ), joined AS (
    INSERT INTO waybill.job (${NEW_JOB_COLUMNS}) SELECT ${NEW_JOB_COLUMNS} FROM revived ORDER BY seq
  )
  SELECT ${HINT_COLUMNS} FROM revived`;

const RESTATE = `
  UPDATE waybill.dead_job SET error = it.error FROM unnest($1::bigint[], $2::text[]) AS it (seq, error)
  WHERE dead_job.seq = it.seq AND dead_job.error <> it.error`;

export async function newestDeadLetter(dataSource: DataSource): Promise<string> {
  const [{ seq }] = await dataSource.query<[{ seq: string }]>(
    'SELECT coalesce(max(seq), 0)::text AS seq FROM waybill.dead_job',
  );
  return seq;
}

/** The next of the selected dead letters, in the order they died. */
export function lockDeadLetters(
  tx: EntityManager,
  selection: Selection,
  range: { after: string; upTo: string },
): Promise<DeadLetter[]> {
  return libraryQuery(tx, LOCK_PAGE, [...selectionValues(selection), range.after, range.upTo]);
}

/** Moves dead letters to the tails of their groups, under the ids they had. `to` is another group. */
export function revive(
  tx: EntityManager,
  letters: { seq: string; payload: string; to?: GroupRef }[],
): Promise<Hint[]> {
  return libraryQuery(tx, REVIVE, [
    letters.map((it) => it.seq),
    letters.map((it) => it.payload),
    letters.map((it) => it.to?.origin ?? null),
    letters.map((it) => it.to?.group ?? null),
  ]);
}

export async function deleteDeadLetters(
  tx: EntityManager,
  letters: { seq: string }[],
): Promise<void> {
  await tx.query('DELETE FROM waybill.dead_job WHERE seq = ANY($1)', [letters.map((it) => it.seq)]);
}

export async function restateErrors(
  tx: EntityManager,
  letters: { seq: string; error: string }[],
): Promise<void> {
  const errors = letters.map((it) => storableError(it.error));
  await tx.query(RESTATE, [letters.map((it) => it.seq), errors]);
}
