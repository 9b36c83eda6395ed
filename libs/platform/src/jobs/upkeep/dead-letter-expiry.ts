import { Logger } from '@nestjs/common';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Metrics } from '../../observability/metrics.js';
import { Loop } from '../../util/loop.js';
import { PROVENANCE_COLUMNS } from '../sql/columns.js';
import { recording } from '../sql/record-history.js';

const PAGE = 5000;
const PAUSE_MS = 60_000;

const EXPIRE = {
  name: 'expire dead letters',
  text: `
    WITH expired AS (
      DELETE FROM waybill.dead_job WHERE seq = ANY (ARRAY(
        SELECT seq FROM waybill.dead_job WHERE died_at < now() - $1 * interval '1 ms'
        ORDER BY died_at LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
      )) RETURNING seq, id, type, group_key, attempts, ${PROVENANCE_COLUMNS}
    ), recorded AS (${recording('expired', 'expired', { error: 'NULL' })})
    SELECT type, count(*)::int AS jobs FROM expired GROUP BY type`,
};

/** A loop that deletes dead letters as they pass `keepMs`, and says so. */
export function deadLetterExpiry(pool: StatementPool, metrics: Metrics, keepMs: number): Loop {
  const logger = new Logger('Jobs');
  const help = 'Dead letters that DEAD_LETTER_RETENTION has deleted';
  const counter = metrics.counter('dead_letters_expired_total', help, ['type']);
  return new Loop('Jobs', async () => {
    let total = 0;
    for (const { type, jobs } of await pool.run<{ type: string; jobs: number }>(EXPIRE, [keepMs])) {
      logger.warn('Deleted dead letters that were past DEAD_LETTER_RETENTION', {
        jobType: type,
        jobs,
      });
      counter.inc({ type }, jobs);
      total += jobs;
    }
    return total === PAGE ? 0 : Math.min(PAUSE_MS, keepMs);
  });
}
