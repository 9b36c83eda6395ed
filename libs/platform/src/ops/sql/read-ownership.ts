import type { StatementPool } from '../../database/statement-pool.js';
import type { Ownership } from '../api/index.js';

const OWNERSHIP = `
  WITH living AS (SELECT id FROM waybill.instance WHERE expires_at > now())
  SELECT ARRAY(SELECT id FROM living ORDER BY id) AS instances,
    ARRAY(SELECT id FROM waybill.lease LEFT JOIN living ON id = owner ORDER BY origin) AS owners`;

export async function readOwnership(pool: StatementPool): Promise<Ownership> {
  const [ownership] = await pool.run<Ownership>({ text: OWNERSHIP });
  return ownership as Ownership;
}
