import type { DataSource, EntityManager } from 'typeorm';

const QUERY_CANCELED = '57014';

/** The transaction was rolled back, because its caller had stopped waiting for it. */
export class DeadlinePassed extends Error {}

/** Runs `work` in a transaction that is not asked to commit after `deadline`, if there is one. */
export function beforeDeadline<T>(
  dataSource: DataSource,
  deadline: number | undefined,
  work: (tx: EntityManager) => Promise<T>,
): Promise<T> {
  return dataSource.transaction('READ COMMITTED', async (tx) => {
    if (deadline === undefined) return work(tx);
    await tx.query("SELECT set_config('statement_timeout', $1, true)", [timeLeft(deadline)]);
    const result = await work(tx).catch((error: Error & { code?: string }) => {
      throw error.code === QUERY_CANCELED ? new DeadlinePassed() : error;
    });
    timeLeft(deadline);
    return result;
  });
}

function timeLeft(deadline: number): number {
  const left = Math.ceil(deadline - Date.now());
  if (left <= 0) throw new DeadlinePassed();
  // The most that Postgres takes.
  return Math.min(left, 2 ** 31 - 1);
}
