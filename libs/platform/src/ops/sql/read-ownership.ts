import type { StatementPool } from '../../database/statement-pool.js';
import type { Ownership } from '../api/index.js';

const OWNERSHIP = `
  WITH living AS (SELECT id FROM waybill.instance WHERE expires_at > now())
  SELECT ARRAY(SELECT id FROM living ORDER BY id) AS instances,
    ARRAY(SELECT id FROM waybill.lease LEFT JOIN living ON id = owner WHERE groups IS NULL ORDER BY origin) AS owners`;

export async function readOwnership(pool: StatementPool): Promise<Ownership> {
  const [ownership] = await pool.run<Ownership>({ text: OWNERSHIP });
  return ownership as Ownership;
}

// One whose leases ran out a moment ago may still be there, and able to say why.
const ROLL = `
  SELECT id, expires_at > now() AS "isAlive", owns
  FROM waybill.instance, LATERAL (SELECT EXISTS (SELECT FROM waybill.lease WHERE owner = id) AS owns) AS it
  WHERE owns OR expires_at > now() - interval '30 s' ORDER BY id`;

/** The instances that may be running. */
export function readRoll(
  pool: StatementPool,
): Promise<{ id: string; isAlive: boolean; owns: boolean }[]> {
  return pool.run({ text: ROLL });
}
