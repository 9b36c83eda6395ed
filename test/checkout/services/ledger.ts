import type { EntityManager } from 'typeorm';

/** An account holds an article's stock, or a customer's money. */
export const LEDGER = `
  CREATE TABLE account (id text PRIMARY KEY, balance integer, asked integer DEFAULT 0, returned integer DEFAULT 0)`;

// It knows nothing of orders, so a command that is applied twice moves the amount twice.
const MOVE = `
  WITH before AS (SELECT balance + $2 >= 0 AS covered FROM account WHERE id = $1 FOR UPDATE),
  moved AS (
    UPDATE account SET balance = balance + CASE WHEN covered THEN $2 ELSE 0 END,
      asked = asked + ($2 < 0)::int, returned = returned + ($2 > 0)::int
    FROM before WHERE id = $1
  )
  TABLE before`;

/** Adds to an account, or takes from it. False if it holds too little. */
export async function move(tx: EntityManager, account: string, amount: number): Promise<boolean> {
  return (await tx.query(MOVE, [account, amount]))[0].covered;
}
