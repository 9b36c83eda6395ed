import { connectionOf } from '../../database/internals/connection.js';
import { DrivenRunner, type Stage } from '../../database/internals/driven-runner.js';
import type { Statement } from '../../database/internals/pipelined-query.js';
import { COMMITS } from '../../database/internals/pipelining-client.js';
import { Joinable } from '../../database/internals/joinable.js';
import { JobLostError } from '../errors.js';
import type { IsolationLevel, Work } from '../job-context.js';
import type { Job } from '../job.js';
import { finishAll, isNotOurs } from '../sql/finish-jobs.js';
import { insertJobs } from '../sql/insert-jobs.js';
import { storeCheckpoint } from '../sql/store-checkpoint.js';
import type { Connections } from './connections.js';
import type { Claim } from './lending/claim.js';
import type { Loan } from './lending/loan.js';
import { endedEarly, endsTransaction, isolationClause } from './misuse.js';
import { SharedCommit } from './shared-commit.js';

export interface TransactionOptions {
  isolation: IsolationLevel | undefined;
  mayShare: boolean;
  /** For a type that has a cursor: gives the new one, or null if the job ends here. */
  cursor?: () => string | null;
}

/** What `job.transaction` and `job.checkpoint` open. `transact` is a job's commit, from its first step to its last. */
export class JobTransaction {
  /** `committing` after a failure means that the outcome is unknown. */
  state: 'open' | 'committing' | 'committed' = 'open';

  private readonly driven: DrivenRunner;
  private shared: SharedCommit | undefined;
  private readonly joined: Joinable[] = [];
  private isGuest = false;
  private isUndoneByOthers = false;
  private lastQuery: Promise<unknown> | undefined;
  private reason: Error | undefined;
  private interrupt: ((reason: unknown) => void) | undefined;

  constructor(
    private readonly connections: Connections,
    private readonly claim: Claim,
    private readonly jobs: Job[],
    private readonly options: TransactionOptions,
  ) {
    this.driven = new DrivenRunner(connections.dataSource);
  }

  get shares(): boolean {
    return this.options.mayShare && !this.options.isolation && !this.reason;
  }

  /** Whether its failure may be the doing of the jobs that it shared a commit with. */
  get isBlameless(): boolean {
    return this.isUndoneByOthers || (this.state === 'committing' && !!this.shared?.hasGuests);
  }

  /** Waits for a connection of its own, or for a place in another job's commit. */
  async run<T>(work: Work<T>): Promise<T> {
    let loan!: Loan;
    try {
      const offered = await new Promise<SharedCommit | undefined>((admit, refuse) => {
        loan = this.claim.queueTransaction(this, admit, refuse);
      });
      if (offered) return await this.runAsGuest(offered, work);
      if (this.reason) throw this.reason;
      const { runner, query } = this.driven;
      const connection = await this.claim.take(loan, () => connectionOf(runner));
      const own = new SharedCommit(connection, query, loan, this.connections.library);
      return await this.runIn(own, work).finally(() => {
        // Still active means interrupted, or a rollback that failed.
        if (runner.isTransactionActive) own.destroy(new Error('Its transaction was given up'));
      });
    } finally {
      this.interrupt = undefined;
      this.endJoined(this.state === 'committed');
      // A closure of TypeORM's keeps a runner until the next full collection, and all that it reaches.
      if (!this.reason) this.driven.watcher = undefined;
      await this.driven.release();
      loan.end();
    }
  }

  /** Makes sure that it never commits, and frees its connection even if the handler hangs. */
  abort(reason: Error): void {
    this.reason = reason;
    // After a COMMIT whose outcome is unknown, the job may run again too.
    this.endJoined(this.state === 'committed');
    this.interrupt?.(reason);
  }

  private async transact<T>(shared: SharedCommit, work: Work<T>): Promise<T> {
    const { driven } = this;
    const { runner } = driven;
    const { buffers } = this.connections;

    // 1. Begin. The statement waits to travel with the first query.
    await driven.tellOfStart();
    this.begin(shared);
    await this.tellInside('AfterTransactionStart');
    buffers.takeOver(runner);

    // 2. Run the handler's work, and the last hooks that can add to it.
    const result = await this.join(() => work(runner.manager));
    this.checkOpen();
    await this.tellInside('BeforeTransactionCommit');
    this.checkOpen();

    // 3. Change its timers. Then it has all of its locks, and its new jobs can get their places.
    const enqueued = await buffers.seal(runner);
    if (this.shares) await this.leaveSound(shared);
    else buffers.announceWithCommit(runner, shared.connection);
    if (this.reason) throw this.reason;

    // 4. Commit, or let a waiting job in. The last one in commits for all.
    this.state = 'committing';
    shared.add(this.jobs, enqueued, buffers.movedAmong(runner, this.jobs));
    if (!this.shares || !shared.takeGuest()) this.commit(shared);
    await shared.ended;

    // 5. Tell those who wait for it. A hook may itself wait for a late query, so those come first.
    this.endJoined(true);
    driven.depth = 0;
    await driven.tell('AfterTransactionCommit');
    this.state = 'committed';
    return result;
  }

  private begin(shared: SharedCommit): void {
    const { logger, options } = this.connections.dataSource;
    const start = `START TRANSACTION${isolationClause(this.options.isolation ?? options.isolationLevel)}`;
    logger.logQuery(start, undefined, this.driven.runner);
    shared.connection.defer(named(this.isGuest ? `SAVEPOINT ${shared.newSavepoint()}` : start));
    if (!this.isGuest) shared.connection.limitIdleTime();
    this.driven.depth = 1;
  }

  /**
   * Sends the new jobs and the fenced end of the old ones in one request with the COMMIT. That leaves
   * no moment between them at which a frozen process could hold up its lease's takeover. It also
   * fails if a handler swallowed an SQL error, where a bare COMMIT would silently roll back.
   */
  private commit(shared: SharedCommit): void {
    if (shared.isOver) return;
    insertJobs(shared.connection, shared.enqueued);
    const cursor = this.options.cursor?.();
    if (cursor !== undefined) storeCheckpoint(shared.connection, this.jobs[0] as Job, cursor);
    if (!cursor) finishAll(shared.connection, shared.jobs, shared.moved);
    shared.endWith(shared.hostQuery('COMMIT', COMMITS));
  }

  private async rollBack(shared: SharedCommit): Promise<void> {
    const { driven } = this;
    if (driven.depth === 0) return;
    await driven.tell('BeforeTransactionRollback');
    if (!this.isGuest) {
      await driven.query('ROLLBACK');
    } else if (!shared.isOver && !driven.runner.isReleased) {
      await shared.connection.query(`ROLLBACK TO SAVEPOINT ${shared.savepoint}`).then(
        () => this.commit(shared),
        (error: unknown) => shared.destroy(error),
      );
      // Its failure may rest on what the others wrote, so it counts only if that stays.
      await shared.ended;
    }
    driven.depth = 0;
    await driven.tell('AfterTransactionRollback');
  }

  private async runAsGuest<T>(shared: SharedCommit, work: Work<T>): Promise<T> {
    this.isGuest = true;
    shared.connection.borrower = this.claim;
    this.driven.borrow(shared.connection);
    // From then on the connection is the host's again. A subscriber that queries takes another.
    const detach = (): void => this.driven.borrow(undefined);
    shared.ended.then(detach, (error: unknown) => {
      detach();
      if (this.state !== 'open' || this.reason) return;
      this.isUndoneByOthers = true;
      this.abort(new Error('The commit that the job shared has failed', { cause: error }));
    });
    try {
      return await this.runIn(shared, work);
    } finally {
      if (!shared.isOver) shared.destroy(new Error('A job that shared the commit was given up'));
    }
  }

  /** Rolls back after a failure, and rejects at once after `abort`. */
  private runIn<T>(shared: SharedCommit, work: Work<T>): Promise<T> {
    if (this.reason) return Promise.reject(this.reason);
    this.shared = shared;
    this.driven.watcher = {
      admit: (sql, send) => this.admit(shared, sql, send),
      onNested: () => shared.countSavepoint(),
    };
    const fail = async (error: unknown): Promise<never> => {
      await this.rollBack(shared).catch(() => undefined);
      if (!isNotOurs(error) || this.isBlameless) throw error;
      // Postgres refused before it came to the COMMIT, so the outcome is known.
      this.state = 'open';
      throw new JobLostError('The job has passed to another instance, or an operator ended it');
    };
    return new Promise<T>((resolve, reject) => {
      this.interrupt = reject;
      this.transact(shared, work).catch(fail).then(resolve, reject);
    });
  }

  /** Every query of the app's on this runner comes through here. */
  private admit(shared: SharedCommit, sql: string, send: () => Promise<unknown>): Promise<unknown> {
    const misuse = !this.reason && this.driven.depth > 0 && endsTransaction(sql);
    if (misuse) this.abort(misuse);
    if (this.reason) return Promise.reject(this.reason);
    // It would run in a neighbour's savepoint, or after the commit and outside any transaction.
    if (this.state === 'committing' && shared.hasGuests && !shared.isOver) {
      return Promise.reject(new Error('The transaction is committing, and takes no more queries'));
    }
    return (this.lastQuery = send());
  }

  private checkOpen(): void {
    const { runner, depth } = this.driven;
    if (this.reason) throw this.reason;
    if (runner.isReleased || !runner.isTransactionActive) throw endedEarly();
    if (depth > 1) throw new Error('A nested transaction was left open');
  }

  /** The next job must find no query of this one's still running, and no error swallowed. */
  private async leaveSound({ connection }: SharedCommit): Promise<void> {
    await this.lastQuery?.catch(() => undefined);
    const isSound = connection.readyForQuery && connection.getTransactionStatus() !== 'E';
    if (!isSound) await connection.query('SELECT');
  }

  /** For the hooks that run inside the transaction, so that their repositories join it. */
  private tellInside(stage: Stage): Promise<unknown> | undefined {
    const { connections, driven } = this;
    return connections.hasHooksInside()
      ? this.join(async () => driven.tell(stage))
      : driven.tell(stage);
  }

  private join<T>(work: () => Promise<T>): Promise<T> {
    const joinable = new Joinable(this.driven.runner);
    this.joined.push(joinable);
    return joinable.run(work);
  }

  private endJoined(committed: boolean): void {
    for (const joinable of this.joined) joinable.end(committed);
  }
}

/** There are few such texts, so each can be prepared under its own name. */
function named(text: string): Statement {
  return { name: text, text };
}
