import type { Connection } from '../../database/internals/connection.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import type { PendingJob } from '../sql/insert-jobs.js';
import { terminateSession } from '../sql/sessions.js';

/** Past 64 in one transaction, Postgres slows the snapshots of every session. */
const MAX_SAVEPOINTS = 50;
/** For how long after its first job is done a commit takes in others. */
const OPEN_MS = 25;
/** After this long, jobs that are done stop waiting for a neighbour. It also ends a deadlock. */
const STALLED_MS = 500;

/** The transactions of one type that wait for a connection. */
export interface Sharers {
  /** Gives the commit to the first in line, if that one may share. */
  offer(commit: SharedCommit): boolean;
  /** Jobs of this type have held each other up. */
  stalled(): void;
}

/**
 * One Postgres transaction, and the jobs that end in it. The job that opened it is its host. Under
 * `commit: 'shared'`, jobs that are waiting for a connection follow as guests, one after another,
 * each behind a savepoint.
 */
export class SharedCommit {
  /** Settles once Postgres has answered the COMMIT, or the transaction is given up. */
  readonly ended: Promise<void>;
  readonly jobs: Job[] = [];
  readonly enqueued: PendingJob[] = [];
  /** Those of `jobs` that go on elsewhere. */
  readonly moved: Job[] = [];
  hasGuests = false;
  isOver = false;
  /** That of the latest guest. */
  savepoint = '';

  private savepoints = 0;
  private closesAt = Infinity;
  private watch: NodeJS.Timeout | undefined;
  private isDestroyed = false;
  private settle!: { resolve(): void; reject(error: unknown): void };

  constructor(
    readonly connection: Connection,
    readonly hostQuery: (sql: string, values: unknown) => Promise<unknown>,
    private readonly line: Sharers,
    private readonly library: StatementPool,
  ) {
    this.ended = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    // A host that never comes to commit does not ask.
    this.ended.catch(() => undefined);
  }

  newSavepoint(): string {
    return (this.savepoint = `waybill_${++this.savepoints}`);
  }

  /** A job has opened a nested transaction. */
  countSavepoint(): void {
    this.savepoints++;
  }

  /** Takes a job whose work is done. */
  add(jobs: Job[], enqueued: PendingJob[], moved: Job[]): void {
    if (this.isOver) throw new Error('The transaction has already ended');
    for (const job of jobs) this.jobs.push(job);
    for (const job of enqueued) this.enqueued.push(job);
    for (const job of moved) this.moved.push(job);
  }

  /** Lets the next job in, if one is waiting and there is room. It never waits for company. */
  takeGuest(): boolean {
    const now = performance.now();
    this.closesAt = Math.min(this.closesAt, now + OPEN_MS);
    const hasRoom = this.savepoints < MAX_SAVEPOINTS && now < this.closesAt;
    if (!hasRoom || !this.line.offer(this)) return false;
    this.hasGuests = true;
    this.watch ??= setTimeout(() => {
      this.line.stalled();
      this.destroy(new Error(`A job kept others from their commit for ${STALLED_MS} ms`));
    }, STALLED_MS);
    return true;
  }

  /** The COMMIT is on its way, and its reply is the outcome for all. */
  endWith(reply: Promise<unknown>): void {
    clearTimeout(this.watch);
    reply.then(
      () => this.end(() => this.settle.resolve()),
      (error: unknown) => this.end(() => this.settle.reject(error)),
    );
  }

  /** Makes sure that nothing more commits, and frees the connection even if a handler hangs. */
  destroy(reason: unknown): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    terminateSession(this.library, this.connection);
    void this.connection.end().catch(() => undefined);
    this.end(() => this.settle.reject(reason));
  }

  private end(settle: () => void): void {
    clearTimeout(this.watch);
    this.isOver = true;
    settle();
  }
}
