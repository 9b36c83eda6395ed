import type { StatementPool } from '../../database/statement-pool.js';

const NOW = `date_part('epoch', clock_timestamp()) * 1000 AS now`;

const READ = {
  name: 'read ledger',
  text: `SELECT (SELECT ledger FROM waybill.rate_limit WHERE name = $1), ${NOW}`,
};

// One statement, so an instance that freezes holds no lock that the others need.
const SWAP = {
  name: 'swap ledger',
  text: `
    INSERT INTO waybill.rate_limit AS stored VALUES ($1, $3)
    ON CONFLICT (name) DO UPDATE SET ledger = $3 WHERE stored.ledger = $2
    RETURNING ${NOW}`,
};

/** A limit's ledger as JSON, and Postgres's time. */
export async function readLedger(
  pool: StatementPool,
  name: string,
): Promise<{ ledger: string | null; now: number }> {
  type Row = { ledger: string | null; now: number };
  return (await pool.run<Row>(READ, [name]))[0] as Row;
}

/** Gives Postgres's time, or nothing if another instance has changed the ledger first. */
export async function swapLedger(
  pool: StatementPool,
  name: string,
  from: string | null,
  to: string,
): Promise<number | undefined> {
  return (await pool.run<{ now: number }>(SWAP, [name, from, to]))[0]?.now;
}
