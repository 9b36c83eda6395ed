/** How a job has ended. After `retried` and `replayed` it starts afresh, under the same id. */
export type Ending =
  | 'done'
  | 'dropped'
  | 'refused'
  | 'dead'
  | 'replaced'
  | 'cancelled'
  | 'retried'
  | 'skipped'
  | 'replayed'
  | 'discarded'
  | 'expired';

/** SQL for an entry's columns, where the rows have no column of that name or it is another. */
interface Values {
  arrived?: string;
  attempts?: string;
  error?: string;
  actor?: string;
}

/**
 * An INSERT of a history entry for each of `rows`, to go in the statement that changes them. They
 * have the columns of a job, and come in the order of their `seq`.
 */
export function recording(rows: string, ending: Ending | { sql: string }, values: Values): string {
  const { arrived = 'NULL', attempts = 'attempts', error = 'error', actor = 'NULL' } = values;
  return `
    INSERT INTO waybill.history (generation, id, type, group_key, cause, among, correlation, message,
      outcome, arrived, attempts, error, actor)
    SELECT (SELECT generation FROM waybill.history_generation WHERE closed_at IS NULL),
      id, type, group_key, cause, among, correlation, message,
      ${typeof ending === 'string' ? `'${ending}'` : ending.sql}, ${arrived}, ${attempts}, ${error}, ${actor}
    FROM ${rows} AS entry WHERE unrecorded IS NULL ORDER BY seq`;
}

/** True for the entries whose `column` is `text`, in the form that its index serves. */
export function entriesWith(column: 'group_key' | 'correlation', text: string): string {
  return `hashtextextended(${column}, 0) = hashtextextended(${text}, 0) AND ${column} = ${text}`;
}
