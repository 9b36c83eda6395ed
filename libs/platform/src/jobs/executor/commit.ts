import type { Connection } from '../../database/connection.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import { finishAll } from '../sql/finish-jobs.js';
import { insertJobs, type PendingJob } from '../sql/insert-jobs.js';

const TERMINATE = { name: 'terminate', text: 'SELECT pg_terminate_backend($1)' };

/** Past 64 in one transaction, Postgres slows the snapshots of every session. */
const MAX_SAVEPOINTS = 50;
/** For how long after its first job is done a commit takes in others. */
const OPEN_MS = 10;
/** After this long, jobs that are done stop waiting for a neighbour. It also ends a deadlock. */
const STALLED_MS = 500;

/** The transactions of one type that wait for a connection. */
export interface Line {
  /** Gives the commit to the first in line, if that one may share. */
  offer(commit: Commit): boolean;
  /** Jobs of this type have held each other up. */
  stalled(): void;
}

/**
 * One Postgres transaction, and the jobs that end in it. The job that opened it is its host. Under
 * `commit: 'shared'`, jobs that are waiting for a connection follow as guests, one after another,
 * each behind a savepoint.
 */
export class Commit {
  /** Settles once Postgres has answered the COMMIT, or the transaction is given up. */
  readonly ended: Promise<void>;
  /** Whether it has had a guest. */
  isShared = false;
  isOver = false;

  private readonly jobs: Job[] = [];
  private readonly enqueued: PendingJob[] = [];
  private savepoints = 0;
  private guestSavepoint = '';
  private closesAt = Infinity;
  private watch: NodeJS.Timeout | undefined;
  private isDestroyed = false;
  private settle!: { resolve(): void; reject(error: unknown): void };

  constructor(
    readonly connection: Connection,
    /** The host's query runner, as TypeORM made it. */
    private readonly query: (sql: string) => Promise<unknown>,
    private readonly line: Line,
    private readonly library: StatementPool,
  ) {
    this.ended = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    // A host that never comes to commit does not ask.
    this.ended.catch(() => undefined);
  }

  /** Opens the transaction, or a guest's savepoint, on the way to the job's first query. */
  begin(isolation: string | undefined): void {
    if (this.isShared) {
      this.guestSavepoint = `waybill_${++this.savepoints}`;
      this.connection.defer({ text: `SAVEPOINT ${this.guestSavepoint}` });
    } else {
      const level = isolation ? ` ISOLATION LEVEL ${isolation}` : '';
      this.connection.defer({ text: `START TRANSACTION${level}` });
      this.connection.limitIdleTime();
    }
  }

  /** A job has opened a nested transaction. */
  countSavepoint(): void {
    this.savepoints++;
  }

  /** Takes a job whose work is done, and lets the next in or commits. It never waits for company. */
  add(jobs: Job[], enqueued: PendingJob[], { shares }: { shares: boolean }): Promise<void> {
    if (this.isOver) return Promise.reject(new Error('The transaction has already ended'));
    for (const job of jobs) this.jobs.push(job);
    for (const job of enqueued) this.enqueued.push(job);
    if (!shares || !this.takeGuest()) this.commit();
    return this.ended;
  }

  /**
   * Undoes the work of the guest that is running, and commits the others. The guest waits for that:
   * its failure may rest on what they wrote, so it counts only if that stays.
   */
  async rollBackGuest(): Promise<void> {
    await this.connection.query(`ROLLBACK TO SAVEPOINT ${this.guestSavepoint}`).then(
      () => this.commit(),
      (error: unknown) => this.destroy(error),
    );
    await this.ended;
  }

  /** Makes sure that nothing more commits, and frees the connection even if a handler hangs. */
  destroy(reason: unknown): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    const { connection } = this;
    connection.borrower = undefined;
    // Closing the socket does not stop a running query, nor free the locks that it holds.
    const isIdle = connection.readyForQuery && connection.getTransactionStatus() === 'I';
    if (!isIdle && !connection.isStale) {
      this.library.run(TERMINATE, [connection.backendPid]).catch(() => undefined);
    }
    void connection.end().catch(() => undefined);
    this.end(() => this.settle.reject(reason));
  }

  private takeGuest(): boolean {
    const now = performance.now();
    this.closesAt = Math.min(this.closesAt, now + OPEN_MS);
    const hasRoom = this.savepoints < MAX_SAVEPOINTS && now < this.closesAt;
    if (!hasRoom || !this.line.offer(this)) return false;
    this.isShared = true;
    this.watch ??= setTimeout(() => {
      this.line.stalled();
      this.destroy(new Error(`A job kept others from their commit for ${STALLED_MS} ms`));
    }, STALLED_MS);
    return true;
  }

  /**
   * Sends the new jobs and the end of the old ones in one request with the COMMIT. That leaves no
   * moment between them at which a frozen process could hold up its lease's takeover. It also fails
   * if a handler swallowed an SQL error, where a bare COMMIT would silently roll back.
   */
  private commit(): void {
    if (this.isOver) return;
    clearTimeout(this.watch);
    insertJobs(this.connection, this.enqueued);
    finishAll(this.connection, this.jobs);
    this.query('COMMIT').then(
      () => this.end(() => this.settle.resolve()),
      (error: unknown) => this.end(() => this.settle.reject(error)),
    );
  }

  private end(settle: () => void): void {
    clearTimeout(this.watch);
    this.isOver = true;
    settle();
  }
}
