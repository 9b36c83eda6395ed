import type { DataSource, EntityManager } from 'typeorm';

const QUERY_CANCELED = '57014';

/** The transaction was rolled back, because its caller had stopped waiting for it. */
export class DeadlinePassed extends Error {}

/**
 * Runs `work` in a transaction that is not asked to commit after `deadline`, if there is one. It is
 * never a part of a job's, since the groups' owners are told of the change as soon as it returns.
 */
export async function beforeDeadline<T>(
  dataSource: DataSource,
  deadline: number | undefined,
  work: (tx: EntityManager) => Promise<T>,
): Promise<T> {
  const runner = dataSource.createQueryRunner();
  const inTime = async (tx: EntityManager): Promise<T> => {
    if (deadline === undefined) return work(tx);
    await tx.query("SELECT set_config('statement_timeout', $1, true)", [timeLeft(deadline)]);
    const result = await work(tx).catch((error: Error & { code?: string }) => {
      throw error.code === QUERY_CANCELED ? new DeadlinePassed() : error;
    });
    timeLeft(deadline);
    return result;
  };
  return runner.manager.transaction('READ COMMITTED', inTime).finally(() => runner.release());
}

function timeLeft(deadline: number): number {
  const left = Math.ceil(deadline - Date.now());
  if (left <= 0) throw new DeadlinePassed();
  // The most that Postgres takes.
  return Math.min(left, 2 ** 31 - 1);
}
