import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';
import type { JobSettings } from '../job-settings.js';

/** History can pass its size limit by what is written in this time. */
const PAUSE_MS = 5000;

const FORGET = {
  name: 'forget history',
  text: "SELECT waybill.history_forget($1 * interval '1 ms', $2)",
};

/** A loop that empties the oldest generations of history, at a cost that does not grow with them. */
export function historyExpiry(pool: StatementPool, settings: JobSettings): Loop {
  const { HISTORY_RETENTION: keepMs, HISTORY_SIZE_LIMIT: bytes } = settings;
  return new Loop('History', async () => {
    await pool.run(FORGET, [keepMs, bytes]);
    return Math.min(PAUSE_MS, keepMs / 12 || PAUSE_MS);
  });
}
