import { byteaArray, plainArray, textArray } from '../../database/arrays.js';
import type { StatementPool } from '../../database/statement-pool.js';
import {
  NEW_JOB_ARRAYS,
  NEW_JOB_COLUMNS,
  newJobColumns,
  PROVENANCE_COLUMNS,
  provenanceArrays,
  provenanceColumns,
  sparseColumn,
  storableError,
} from '../../jobs/sql/columns.js';
import { recording } from '../../jobs/sql/record-history.js';
import type { InboxEntry } from './read-message.js';

/*
 * Two instances can store the same messages at once, around a rebalance. `inbox_remember` takes all
 * keys before the first job is made, so the second waits for the first's commit, and its jobs queue
 * behind the first's. Unlike an OR, the CASE makes sure that the keys are recorded for `again` too.
 */
const STORE = {
  name: 'store messages',
  text: `
    WITH known AS MATERIALIZED (
      SELECT unnest(waybill.inbox_remember($8, $12, $13)) AS key
    ), kept AS MATERIALIZED (
      SELECT * FROM unnest(${NEW_JOB_ARRAYS}, $7::text[], $8::uuid[], $9::text[], $10::bytea[], $14::text[], $15::text[],
        ${provenanceArrays(16)}
      ) WITH ORDINALITY AS it (${NEW_JOB_COLUMNS}, identity, error, value, refused, tenant, ${PROVENANCE_COLUMNS}, seq)
      WHERE CASE WHEN identity IN (SELECT key FROM known) THEN $11 ELSE true END
    ), jobs AS (
      INSERT INTO waybill.job (${NEW_JOB_COLUMNS}, refused, raw, tenant, ${PROVENANCE_COLUMNS})
      SELECT origin, queue, group_key, id, type, meta, coalesce(payload, ''), refused, value, tenant,
        ${PROVENANCE_COLUMNS}
      FROM kept WHERE error IS NULL ORDER BY seq
    ), dead AS (
      INSERT INTO waybill.dead_job (${NEW_JOB_COLUMNS}, refused, error, ${PROVENANCE_COLUMNS})
      SELECT origin, queue, group_key, id, type, meta, value, refused, error, ${PROVENANCE_COLUMNS}
      FROM kept WHERE error IS NOT NULL ORDER BY seq
    ), recorded AS (
      ${recording('(SELECT * FROM kept WHERE error IS NOT NULL)', 'refused', { attempts: '0' })}
    )
    SELECT ARRAY(SELECT seq::int FROM kept) AS kept`,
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
    plainArray(firsts.map((entry) => entry.identity)),
    // Only the head of a group has an error, so one that holds its place is judged again there.
    textArray(
      firsts.map(({ isDead, outcome: it }) =>
        isDead && 'error' in it ? storableError(it.error) : null,
      ),
    ),
    byteaArray(outcomes.map((it) => ('error' in it ? it.value : null))),
    again,
    firsts.reduce((earliest, { sentAt = -Infinity }) => Math.min(earliest, sentAt), Infinity),
    firsts.reduce((latest, { sentAt = -Infinity }) => Math.max(latest, sentAt), -Infinity),
    sparseColumn(firsts, 'refused'),
    sparseColumn(firsts, 'tenant'),
    ...provenanceColumns(firsts),
  ]);
  return (row?.kept ?? []).map((n) => firsts[n - 1] as InboxEntry);
}
