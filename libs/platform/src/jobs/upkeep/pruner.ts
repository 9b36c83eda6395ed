import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';

const PAGE = 5000;
const PAUSE_MS = 60_000;

export interface Retention {
  table: string;
  key: string;
  /** An indexed column, from which a row's age counts. */
  since: string;
  keepMs: number;
}

/** A loop that deletes the rows of one of the library's tables as they grow old. */
export function pruner(pool: StatementPool, { table, key, since, keepMs }: Retention): Loop {
  const statement = {
    name: `prune ${table}`,
    text: `
      WITH pruned AS (
        DELETE FROM waybill.${table} WHERE ${key} = ANY (ARRAY(
          SELECT ${key} FROM waybill.${table} WHERE ${since} < now() - $1 * interval '1 ms'
          ORDER BY ${since} LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
        )) RETURNING 1
      )
      SELECT count(*)::int FROM pruned`,
  };
  return new Loop('Pruner', async () => {
    const [row] = await pool.run<{ count: number }>(statement, [keepMs]);
    return row?.count === PAGE ? 0 : Math.min(PAUSE_MS, keepMs);
  });
}
