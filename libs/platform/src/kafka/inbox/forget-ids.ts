import type { StatementPool } from '../../database/statement-pool.js';

const LONGEST_PAUSE_MS = 60_000;
/** So that a generation, which is open for a third of the retention, is closed about on time. */
const CHECKS_PER_RETENTION = 12;

const FORGET = {
  name: 'forget ids',
  text: "SELECT waybill.inbox_forget($1 * interval '1 ms')",
};

/**
 * Empties the inbox's oldest generation if all of its ids are older than `keepMs`, at a cost that
 * does not depend on their number. Returns how long to wait before the next call.
 *
 * There are four generations, and TRUNCATE leaves no work for vacuum. So an id is usually kept for
 * up to a third longer than `keepMs`, and longer still while a backup reads the tables.
 */
export async function forgetIds(pool: StatementPool, keepMs: number): Promise<number> {
  await pool.run(FORGET, [keepMs]);
  return Math.min(LONGEST_PAUSE_MS, keepMs / CHECKS_PER_RETENTION);
}
