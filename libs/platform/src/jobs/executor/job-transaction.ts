import type { QueryRunner } from 'typeorm';
import { connectionOf } from '../../database/connection.js';
import { execution } from '../../execution/execution.js';
import { Joinable } from '../../execution/joinable.js';
import { JobLostError } from '../errors.js';
import type { Handler } from '../handlers.js';
import type { IsolationLevel, Work } from '../job-context.js';
import type { Job } from '../job.js';
import { isNotOurs } from '../sql/finish-jobs.js';
import type { PendingJob } from '../sql/insert-jobs.js';
import { Commit } from './commit.js';
import type { Connections } from './connections.js';
import { joinHooks } from './join-hooks.js';

type Query = (sql: string, ...rest: unknown[]) => Promise<unknown>;

export interface TransactionOptions {
  isolation: IsolationLevel | undefined;
  mayShare: boolean;
}

/**
 * What `job.transaction` opens. To the handler and to TypeORM's subscribers it is a transaction like
 * any other, with a query runner of its own. Its BEGIN, COMMIT and ROLLBACK go to a `Commit`.
 */
export class JobTransaction {
  /** `committing` after a failure means that the outcome is unknown. */
  state: 'open' | 'committing' | 'committed' = 'open';

  private commit: Commit | undefined;
  private readonly joined: Joinable[] = [];
  private isGuest = false;
  private isStarted = false;
  private isUndoneByOthers = false;
  private enqueued: PendingJob[] = [];
  private lastQuery: Promise<unknown> | undefined;
  private reason: Error | undefined;
  private interrupt: ((reason: unknown) => void) | undefined;

  constructor(
    private readonly connections: Connections,
    private readonly handler: Handler,
    private readonly jobs: Job[],
    private readonly options: TransactionOptions,
  ) {}

  get shares(): boolean {
    return this.options.mayShare && !this.options.isolation && !this.reason;
  }

  /** Whether its failure may be the doing of the jobs that it shared a commit with. */
  get isBlameless(): boolean {
    return this.isUndoneByOthers || (this.state === 'committing' && this.commit?.isShared === true);
  }

  async run<T>(work: Work<T>): Promise<T> {
    const { dataSource, library } = this.connections;
    const line = this.connections.lineFor(this.handler.type);
    const joined = await line.enter(this);
    const runner = dataSource.createQueryRunner();
    const query = runner.query.bind(runner) as Query;
    const release = runner.release.bind(runner);
    try {
      if (joined) return await this.runAsGuest(runner, joined, query, work);
      if (this.reason) throw this.reason;
      const commit = new Commit(await connectionOf(runner), query, line, library);
      return await this.runIn(runner, commit, query, work).finally(() => {
        // Still active means interrupted, or a rollback that failed or undid only a savepoint.
        if (runner.isTransactionActive) commit.destroy(new Error('Its transaction was given up'));
      });
    } finally {
      this.interrupt = undefined;
      this.endJoined(this.state === 'committed');
      await release();
      if (!joined) line.leave();
    }
  }

  /** Makes sure that it never commits, and frees its connection even if the handler hangs. */
  abort(reason: Error): void {
    this.reason = reason;
    // After a COMMIT whose outcome is unknown, the job may run again too.
    this.endJoined(this.state === 'committed');
    this.interrupt?.(reason);
  }

  private async runAsGuest<T>(
    runner: QueryRunner,
    commit: Commit,
    query: Query,
    work: Work<T>,
  ): Promise<T> {
    this.isGuest = true;
    commit.connection.borrower = execution.getStore()?.call?.borrower;
    Object.assign(runner, { databaseConnection: commit.connection });
    // From then on the connection is the host's again. A subscriber that queries takes another.
    const detach = (): void => void Object.assign(runner, { databaseConnection: undefined });
    commit.ended.then(detach, (error: unknown) => {
      detach();
      if (this.state !== 'open' || this.reason) return;
      this.isUndoneByOthers = true;
      this.abort(new Error('The commit that the job shared has failed', { cause: error }));
    });
    try {
      return await this.runIn(runner, commit, query, work);
    } finally {
      if (!commit.isOver) commit.destroy(new Error('A job that shared the commit was given up'));
    }
  }

  private runIn<T>(runner: QueryRunner, commit: Commit, query: Query, work: Work<T>): Promise<T> {
    if (this.reason) return Promise.reject(this.reason);
    this.commit = commit;
    runner.query = ((sql: string, ...rest: unknown[]) =>
      this.route(runner, commit, sql, () => query(sql, ...rest))) as QueryRunner['query'];
    return new Promise<T>((resolve, reject) => {
      this.interrupt = reject;
      this.commitOrRollBack(runner, work).then(resolve, reject);
    });
  }

  private async commitOrRollBack<T>(runner: QueryRunner, work: Work<T>): Promise<T> {
    joinHooks(runner, (hooks) => this.join(runner, hooks));
    try {
      await runner.startTransaction(this.options.isolation);
      this.isStarted = true;
      if (this.shares) this.connections.buffers.divert(runner, (jobs) => (this.enqueued = jobs));
      const result = await this.join(runner, () => work(runner.manager));
      if (this.reason) throw this.reason;
      if (runner.isReleased || !runner.isTransactionActive) throw endedEarly();
      await runner.commitTransaction();
      if (runner.isTransactionActive) throw new Error('A nested transaction was left open');
      this.state = 'committed';
      return result;
    } catch (error) {
      await runner.rollbackTransaction().catch(() => undefined);
      if (!isNotOurs(error) || this.isBlameless) throw error;
      // Postgres refused before it came to the COMMIT, so the outcome is known.
      this.state = 'open';
      throw new JobLostError('The job has passed to another instance, or an operator ended it');
    }
  }

  private join<T>(runner: QueryRunner, work: () => Promise<T>): Promise<T> {
    const joinable = new Joinable(runner);
    this.joined.push(joinable);
    return joinable.run(work);
  }

  private endJoined(committed: boolean): void {
    for (const joinable of this.joined) joinable.end(committed);
  }

  /** Every query of the runner comes through here. */
  private route(
    runner: QueryRunner,
    commit: Commit,
    sql: string,
    send: () => Promise<unknown>,
  ): Promise<unknown> {
    if (!this.isStarted && BEGINS.test(sql)) {
      const { logger, options } = this.connections.dataSource;
      logger.logQuery(sql, undefined, runner);
      if (sql.startsWith('START')) commit.begin(this.options.isolation ?? options.isolationLevel);
      return Promise.resolve([]);
    }
    if (sql === 'ROLLBACK' && this.isGuest) {
      return commit.isOver || runner.isReleased ? Promise.resolve() : commit.rollBackGuest();
    }
    if (sql !== 'ROLLBACK' && this.reason) return Promise.reject(this.reason);
    if (sql.startsWith('COMMIT')) return this.handIn(commit);
    // It would run in a neighbour's savepoint, or after the commit and outside any transaction.
    if (this.state === 'committing' && commit.isShared && !commit.isOver) {
      return Promise.reject(new Error('The transaction is committing, and takes no more queries'));
    }
    if (sql.startsWith('SAVEPOINT')) commit.countSavepoint();
    return (this.lastQuery = send());
  }

  private async handIn(commit: Commit): Promise<void> {
    if (this.shares) {
      // The next job must find no query of this one's still running, and no error swallowed.
      await this.lastQuery?.catch(() => undefined);
      const { connection } = commit;
      const isSound = connection.readyForQuery && connection.getTransactionStatus() !== 'E';
      if (!isSound) await connection.query('SELECT');
      if (this.reason) throw this.reason;
    }
    this.state = 'committing';
    await commit.add(this.jobs, this.enqueued, this);
    // Already now, since a hook after the commit may wait for a query that waits for this.
    this.endJoined(true);
  }
}

/** What TypeORM sends to open a transaction. */
const BEGINS = /^(START TRANSACTION$|SET TRANSACTION ISOLATION LEVEL )/;

function endedEarly(): Error {
  return new Error(
    'The transaction ended before its handler did. It may have sat idle for longer than ' +
      'DATABASE_IDLE_TRANSACTION_TIMEOUT: make slow calls before job.transaction(), not in it.',
  );
}
