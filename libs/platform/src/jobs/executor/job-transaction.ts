import pLimit, { type LimitFunction } from 'p-limit';
import type { DataSource, QueryRunner } from 'typeorm';
import type { Connection } from '../../database/connection.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { JobLostError } from '../errors.js';
import type { Handler } from '../handlers.js';
import type { IsolationLevel, Work } from '../job-context.js';
import type { Job } from '../job.js';
import { finishAllSql, isNotOurs } from '../sql/finish-jobs.js';
import { watchingWrites } from './escaped-writes.js';

const TERMINATE = { name: 'terminate', text: 'SELECT pg_terminate_backend($1)' };

/** Lends the service's connections to handlers. */
export class Connections {
  private readonly limits = new Map<string, LimitFunction>();

  constructor(
    readonly dataSource: DataSource,
    readonly library: StatementPool,
    private readonly poolSize: number,
  ) {}

  /**
   * One type gets at most half of the pool. The rest is left for other types, for requests, and
   * for the type's own queries outside its transactions, which would otherwise deadlock.
   */
  limitFor(type: string): LimitFunction {
    let limit = this.limits.get(type);
    if (!limit) this.limits.set(type, (limit = pLimit(Math.max(1, this.poolSize >> 1))));
    return limit;
  }
}

/** The transaction in which a handler's writes and the end of its jobs commit together. */
export class JobTransaction {
  /** `committing` after a failure means that the outcome is unknown. */
  state: 'open' | 'committing' | 'committed' = 'open';

  private reason: Error | undefined;
  private interrupt: ((reason: Error) => void) | undefined;

  constructor(
    private readonly connections: Connections,
    private readonly handler: Handler,
    private readonly jobs: Job[],
    private readonly isolation: IsolationLevel | undefined,
  ) {}

  run<T>(work: Work<T>): Promise<T> {
    return this.connections.limitFor(this.handler.type)(async () => {
      if (this.reason) throw this.reason;
      const runner = this.connections.dataSource.createQueryRunner();
      try {
        return await this.runOn(runner, (await runner.connect()) as Connection, work);
      } finally {
        this.interrupt = undefined;
        await runner.release();
      }
    });
  }

  /** Makes sure that it never commits, and frees its connection even if the handler hangs. */
  abort(reason: Error): void {
    this.reason = reason;
    this.interrupt?.(reason);
  }

  private async runOn<T>(runner: QueryRunner, client: Connection, work: Work<T>): Promise<T> {
    if (this.reason) throw this.reason;
    try {
      return await new Promise<T>((resolve, reject) => {
        this.interrupt = reject;
        this.commitOrRollBack(runner, work).then(resolve, reject);
      });
    } finally {
      // Still active means interrupted, or a rollback that failed or undid only a savepoint.
      if (runner.isTransactionActive) this.destroy(client);
    }
  }

  private async commitOrRollBack<T>(runner: QueryRunner, work: Work<T>): Promise<T> {
    this.finishOnCommit(runner);
    try {
      await runner.startTransaction(this.isolation);
      const result = await watchingWrites(this.handler, runner, () => work(runner.manager));
      if (this.reason) throw this.reason;
      if (runner.isReleased || !runner.isTransactionActive) throw endedEarly();
      await runner.commitTransaction();
      if (runner.isTransactionActive) throw new Error('A nested transaction was left open');
      this.state = 'committed';
      return result;
    } catch (error) {
      await runner.rollbackTransaction().catch(() => undefined);
      if (!isNotOurs(error)) throw error;
      // Postgres refused before it came to the COMMIT, so the outcome is known.
      this.state = 'open';
      throw new JobLostError('The job has passed to another instance, or an operator ended it');
    }
  }

  /**
   * Sends the end of the jobs in one request with the COMMIT. That saves a round trip, and leaves
   * no moment between the two at which a frozen process could hold up its lease's takeover. It also
   * fails if the handler swallowed an SQL error, where a bare COMMIT would silently roll back.
   */
  private finishOnCommit(runner: QueryRunner): void {
    const query = runner.query.bind(runner);
    runner.query = ((sql: string, ...rest: []) => {
      if (!sql.startsWith('COMMIT')) return query(sql, ...rest);
      if (this.reason) return Promise.reject(this.reason);
      this.state = 'committing';
      return query(`${finishAllSql(this.jobs)}; ${sql}`);
    }) as QueryRunner['query'];
  }

  private destroy(client: Connection): void {
    // Closing the socket does not stop a running query, nor free the locks that it holds.
    const { backendPid } = client;
    if (this.reason) this.connections.library.run(TERMINATE, [backendPid]).catch(() => undefined);
    void client.end().catch(() => undefined);
  }
}

function endedEarly(): Error {
  return new Error(
    'The transaction ended before its handler did. It may have sat idle for longer than ' +
      'DATABASE_IDLE_TRANSACTION_TIMEOUT: make slow calls before job.transaction(), not in it.',
  );
}
