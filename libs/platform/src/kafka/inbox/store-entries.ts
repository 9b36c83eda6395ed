import { byteaArray, textArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import {
  NEW_JOB_ARRAYS,
  NEW_JOB_COLUMNS,
  newJobColumns,
  storableError,
} from '../../jobs/sql/columns.js';
import type { InboxEntry } from './read-message.js';

/*
 * Two instances can store the same messages at once, around a rebalance. Taking the keys in
 * order keeps them from deadlocking. Taking all keys before the first job makes the second wait
 * for the first's commit, so its jobs queue behind the first's: the hashed subquery sees to that.
 */
const STORE = {
  name: 'store messages',
  text: `
    WITH fresh AS (
      INSERT INTO waybill.inbox (key) SELECT decode(identity, 'hex') FROM unnest($8::text[]) AS identity
      ORDER BY 1 ON CONFLICT DO NOTHING RETURNING key
    ), kept AS MATERIALIZED (
      SELECT * FROM unnest(${NEW_JOB_ARRAYS}, $7::text[], $8::text[], $9::text[], $10::bytea[])
        WITH ORDINALITY AS it (${NEW_JOB_COLUMNS}, identity, error, value, n)
      WHERE decode(identity, 'hex') IN (SELECT key FROM fresh) OR $11
    ), jobs AS (
      INSERT INTO waybill.job (${NEW_JOB_COLUMNS})
      SELECT ${NEW_JOB_COLUMNS} FROM kept WHERE error IS NULL ORDER BY n
    ), dead AS (
      INSERT INTO waybill.dead_job (${NEW_JOB_COLUMNS}, error)
      SELECT origin, queue, group_key, id, type, meta, value, error FROM kept WHERE error IS NOT NULL ORDER BY n
    )
    SELECT ARRAY(SELECT n::int FROM kept) AS kept`,
};

/** Stores entries in one statement, dropping duplicates unless `again`. Returns those it stored. */
export async function storeEntries(
  pool: StatementPool,
  entries: InboxEntry[],
  again: boolean,
): Promise<InboxEntry[]> {
  const seen = new Set<string>();
  const firsts = entries.filter(({ identity }) => !seen.has(identity) && seen.add(identity));
  const outcomes = firsts.map((entry) => entry.outcome);
  const [row] = await pool.run<{ kept: number[] }>(STORE, [
    ...newJobColumns(
      firsts,
      outcomes.map((it) => ('payload' in it ? it.payload : null)),
    ),
    textArray(firsts.map((entry) => entry.identity)),
    outcomes.map((it) => ('error' in it ? storableError(it.error) : null)),
    byteaArray(outcomes.map((it) => ('error' in it ? it.value : null))),
    again,
  ]);
  return (row?.kept ?? []).map((n) => firsts[n - 1] as InboxEntry);
}
