import { Injectable } from '@nestjs/common';
import type { EntityManager, EntitySubscriberInterface, QueryRunner } from 'typeorm';
import { ServiceDataSource } from '../../database/database.js';
import { connectionOf, type Connection } from '../../database/internals/connection.js';
import { runnerOf } from '../../database/internals/join-transactions.js';
import { Level } from '../../execution/level.js';
import type { Hint, Job } from '../job.js';
import { changeTimers } from '../sql/change-timers.js';
import { insertJobs, inStatements, type PendingJob } from '../sql/insert-jobs.js';
import type { TimerChange } from '../timers.js';
import { Hints } from './hints.js';

interface Buffered {
  jobs: PendingJob[];
  timers: TimerChange[];
  /** For each open savepoint, how many of each there were when it began. */
  savepoints: [jobs: number, timers: number][];
  isSealed: boolean;
  /** The groups from which the changes of timers have taken a job. */
  altered: Hint[];
  /** A job's transaction takes the steps of its commit itself. */
  isTakenOver?: boolean;
  /** Whether other instances hear of the jobs with the COMMIT. */
  announced?: boolean;
}

interface TransactionEvent {
  queryRunner: QueryRunner;
}

/**
 * Holds a transaction's jobs and inserts them just before its COMMIT.
 *
 * That is what orders jobs between transactions. A job's place in its group is drawn at the
 * insert, when the transaction already has every lock that it will take. So of two transactions
 * that take the same lock, the one that commits first also has the earlier places, no matter
 * where in its code it enqueued.
 */
@Injectable()
export class TransactionBuffers implements EntitySubscriberInterface {
  private readonly open = new WeakMap<QueryRunner, Buffered>();

  constructor(
    dataSource: ServiceDataSource,
    private readonly hints: Hints,
  ) {
    dataSource.subscribers.push(this);
  }

  add(tx: EntityManager, job: PendingJob): Promise<void> | void {
    return this.inTurn(tx, job.type, (buffer) => buffer.jobs.push(job));
  }

  changeTimer(tx: EntityManager, change: TimerChange): Promise<void> | void {
    return this.inTurn(tx, change.names[0], (buffer) => buffer.timers.push(change));
  }

  /** Leaves it to the caller to `seal` the runner's transaction, and to insert its jobs. */
  takeOver(runner: QueryRunner): void {
    const buffer = this.open.get(runner);
    if (buffer) buffer.isTakenOver = true;
  }

  /** Takes no more, and changes the timers, which may wait for locks. Gives the jobs to insert. */
  async seal(runner: QueryRunner): Promise<PendingJob[]> {
    const buffer = this.open.get(runner);
    if (!buffer) return [];
    buffer.isSealed = true;
    for (const timers of inStatements(buffer.timers, ({ job }) => job)) {
      buffer.altered = buffer.altered.concat(await changeTimers(runner.manager, timers));
    }
    return buffer.jobs;
  }

  /** Those of `jobs` that the transaction has stored again, to wait elsewhere under the same id. */
  movedAmong(runner: QueryRunner, jobs: Job[]): Job[] {
    const { jobs: added = [], timers = [] } = this.open.get(runner) ?? {};
    const all = timers.length > 0 ? [...added, ...timers.flatMap(({ job }) => job ?? [])] : added;
    const waiting = all.filter((job) => job.waited);
    return waiting.length > 0 ? jobs.filter(({ id }) => waiting.some((it) => it.id === id)) : [];
  }

  /** Lets other instances hear of the jobs with the connection's COMMIT, and not only after it. */
  announceWithCommit(runner: QueryRunner, connection: Connection): void {
    const buffer = this.open.get(runner);
    if (buffer) buffer.announced = this.hints.announceWithCommit(connection, runnable(buffer));
  }

  afterTransactionStart({ queryRunner }: TransactionEvent): void {
    const buffer = this.open.get(queryRunner);
    if (buffer) return void buffer.savepoints.push([buffer.jobs.length, buffer.timers.length]);
    const empty = { jobs: [], timers: [], savepoints: [], isSealed: false, altered: [] };
    this.open.set(queryRunner, empty);
  }

  beforeTransactionCommit({ queryRunner }: TransactionEvent): Promise<void> | void {
    const buffer = this.open.get(queryRunner);
    if (buffer && !buffer.isTakenOver && buffer.savepoints.length === 0)
      return this.insert(queryRunner);
  }

  afterTransactionCommit({ queryRunner }: TransactionEvent): void {
    if (this.open.get(queryRunner)?.savepoints.pop() === undefined) this.close(queryRunner);
  }

  beforeTransactionRollback({ queryRunner }: TransactionEvent): void {
    const buffer = this.open.get(queryRunner);
    const mark = buffer?.savepoints.pop();
    if (buffer && mark !== undefined) [buffer.jobs.length, buffer.timers.length] = mark;
    else this.close(queryRunner);
  }

  private async insert(runner: QueryRunner): Promise<void> {
    const jobs = await this.seal(runner);
    if (jobs.length === 0) return;
    const connection = await connectionOf(runner);
    insertJobs(connection, jobs);
    this.announceWithCommit(runner, connection);
  }

  /** It waits as a query does, or a nested transaction beside it would take the change for its own. */
  private inTurn(
    tx: EntityManager,
    type: string | undefined,
    change: (buffer: Buffered) => void,
  ): Promise<void> | void {
    const runner = runnerOf(tx);
    const level = runner && Level.of(runner);
    if (level) return level.turn().then(() => change(this.bufferOf(runner, type)));
    change(this.bufferOf(runner, type));
  }

  private bufferOf(runner: QueryRunner | undefined, type: string | undefined): Buffered {
    const buffer = runner && this.open.get(runner);
    if (buffer && !buffer.isSealed && !runner.isReleased) return buffer;
    throw new Error(
      `"${type}" needs an open transaction. Pass the manager that ` +
        'dataSource.transaction() or job.transaction() gives you, and await the call.',
    );
  }

  private close(queryRunner: QueryRunner): void {
    const buffer = this.open.get(queryRunner);
    this.open.delete(queryRunner);
    // Also before a rollback: a COMMIT whose reply was lost may have landed all the same.
    if (!buffer?.isSealed) return;
    if (buffer.altered.length > 0) this.hints.announce(buffer.altered, { changed: true });
    this.hints.announce(runnable(buffer), { onlyHere: buffer.announced });
  }
}

function runnable({ jobs }: Buffered): Hint[] {
  return jobs.filter((job) => job.delayMs === 0);
}
