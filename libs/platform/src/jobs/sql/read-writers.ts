import type { StatementPool } from '../../database/statement-pool.js';

// A transaction takes this lock before it draws a `seq`, and lets go of it after its commit shows.
const WRITERS = {
  name: 'read writers',
  text: `
    SELECT CASE WHEN pid IS NOT NULL THEN virtualtransaction END AS id FROM pg_locks
    WHERE relation = 'waybill.job'::regclass AND mode = 'RowExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
};

/** The open transactions that may have added jobs. A prepared one has lost its id, and is null. */
export async function readWriters(pool: StatementPool): Promise<(string | null)[]> {
  return (await pool.run<{ id: string | null }>(WRITERS)).map(({ id }) => id);
}
