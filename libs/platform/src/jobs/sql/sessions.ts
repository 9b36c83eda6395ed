import type { Connection } from '../../database/internals/connection.js';
import type { StatementPool } from '../../database/statement-pool.js';

const TERMINATE = { name: 'terminate', text: 'SELECT pg_terminate_backend($1)' };

// Unlike pg_stat_activity, this needs no right to see another role's sessions.
const BLOCKED = {
  name: 'blocked_sessions',
  text: `SELECT pid FROM unnest($1::int[]) pid WHERE pg_blocking_pids(pid) <> '{}'`,
};

/** Closing the socket does not stop a running query, nor free the locks that it holds. */
export function terminateSession(pool: StatementPool, connection: Connection): void {
  connection.borrower = undefined;
  const isIdle = connection.readyForQuery && connection.getTransactionStatus() === 'I';
  if (isIdle || connection.isStale) return;
  pool.run(TERMINATE, [connection.backendPid]).catch(() => undefined);
}

/** Those of the sessions that wait for a lock. */
export async function blockedAmong(pool: StatementPool, pids: number[]): Promise<Set<number>> {
  return new Set((await pool.run<{ pid: number }>(BLOCKED, [pids])).map(({ pid }) => pid));
}
