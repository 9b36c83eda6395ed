import type { DataSource, EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { GroupRef, Hint, Refusal } from '../../jobs/job.js';
import {
  HINT_COLUMNS,
  MOVED_COLUMNS,
  PROVENANCE_COLUMNS,
  storableError,
} from '../../jobs/sql/columns.js';
import { recording, type Ending } from '../../jobs/sql/record-history.js';
import type { Selection } from '../api/index.js';
import { isSelected, selectionValues } from './states.js';

const PAGE_ROWS = 2000;
const PAGE_BYTES = 8_000_000;

export interface DeadLetter {
  seq: string;
  type: string;
  /** What `payload` holds as it arrived. If null, it is a job's payload. */
  refused: Refusal | null;
  payload: Buffer | null;
  /** Only of a letter that was refused. */
  meta: string | null;
}

export interface Discarded {
  count: number;
  last: string | null;
}

const LOCK_PAGE = `
  SELECT seq, type, refused, payload, meta
  FROM (
    SELECT *, sum(coalesce(octet_length(payload), 0) + coalesce(octet_length(meta), 0))
      OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS ahead
    FROM (
      SELECT seq, type, refused, payload, CASE WHEN refused IS NOT NULL THEN meta END AS meta
      FROM waybill.dead_job
      WHERE ${isSelected("'dead'")} AND seq > $6 AND seq <= $7
      ORDER BY seq LIMIT ${PAGE_ROWS} FOR UPDATE
    ) AS locked
  ) AS page
  WHERE coalesce(ahead, 0) < ${PAGE_BYTES} ORDER BY seq`;

const FOR_ENTRY = `id, type, attempts, ${PROVENANCE_COLUMNS}`;

/** The letter's own entry has its error. */
const byOperator = (rows: string, ending: Ending, actor: string): string =>
  recording(rows, ending, { error: 'NULL', actor });

const REVIVE = `
  WITH revived AS (
    DELETE FROM waybill.dead_job
    USING unnest($1::bigint[], $2::text[], $3::smallint[], $4::text[], $5::text[])
      AS it (seq, payload, origin, group_key, tenant)
    WHERE dead_job.seq = it.seq
    RETURNING it.seq, coalesce(it.origin, dead_job.origin) AS origin, queue,
      coalesce(it.group_key, dead_job.group_key) AS group_key, ${FOR_ENTRY},
      coalesce(it.tenant, dead_job.tenant) AS tenant, meta, timer, waited, cursor, it.payload
  ), joined AS (
    INSERT INTO waybill.job (${MOVED_COLUMNS}, cursor, payload)
    SELECT ${MOVED_COLUMNS}, cursor, payload FROM revived ORDER BY seq
  ), recorded AS (${byOperator('revived', 'replayed', '$6')})
  SELECT ${HINT_COLUMNS} FROM revived`;

const SETTLE = `
  WITH settled AS (
    DELETE FROM waybill.dead_job WHERE seq = ANY ($1) RETURNING seq, group_key, ${FOR_ENTRY}
  ) ${byOperator('settled', 'replayed', '$2')}`;

const RESTATE = `
  UPDATE waybill.dead_job SET error = it.error FROM unnest($1::bigint[], $2::text[]) AS it (seq, error)
  WHERE dead_job.seq = it.seq AND dead_job.error <> it.error`;

const DISCARD = `
  WITH discarded AS (
    DELETE FROM waybill.dead_job WHERE seq = ANY (ARRAY(
      SELECT seq FROM waybill.dead_job WHERE ${isSelected("'dead'")} AND seq > $6 AND seq <= $7
      ORDER BY seq LIMIT ${PAGE_ROWS} FOR UPDATE
    )) RETURNING seq, group_key, ${FOR_ENTRY}
  ), recorded AS (${byOperator('discarded', 'discarded', '$8')})
  SELECT count(*)::int, max(seq) AS last FROM discarded`;

/** Deletes the next of the selected dead letters. `last` is null when there were none. */
export async function discardDeadLetters(
  tx: EntityManager,
  selection: Selection,
  range: { after: string; upTo: string },
  actor: string,
): Promise<Discarded> {
  const values = [...selectionValues(selection), range.after, range.upTo, actor];
  return (await libraryQuery<Discarded>(tx, DISCARD, values))[0] as Discarded;
}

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
  letters: { seq: string; payload: string; to?: GroupRef; tenant?: string }[],
  actor: string,
): Promise<Hint[]> {
  return libraryQuery(tx, REVIVE, [
    letters.map((it) => it.seq),
    letters.map((it) => it.payload),
    letters.map((it) => it.to?.origin ?? null),
    letters.map((it) => it.to?.group ?? null),
    letters.map((it) => it.tenant ?? null),
    actor,
  ]);
}

/** Deletes dead letters whose replay has left nothing to run. */
export async function settleDeadLetters(
  tx: EntityManager,
  letters: { seq: string }[],
  actor: string,
): Promise<void> {
  await tx.query(SETTLE, [letters.map((it) => it.seq), actor]);
}

export async function restateErrors(
  tx: EntityManager,
  letters: { seq: string; error: string }[],
): Promise<void> {
  const errors = letters.map((it) => storableError(it.error));
  await tx.query(RESTATE, [letters.map((it) => it.seq), errors]);
}
