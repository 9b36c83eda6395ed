import { Injectable } from '@nestjs/common';
import {
  DataSource,
  type EntityManager,
  type EntitySubscriberInterface,
  type QueryRunner,
} from 'typeorm';
import { chunkBy } from '../../util/chunk.js';
import { insertJobs, type PendingJob } from '../sql/insert-jobs.js';
import { Hints } from './hints.js';

const STATEMENT_BYTES = 16_000_000;

interface Buffered {
  jobs: PendingJob[];
  /** For each open savepoint, how many jobs there were when it began. */
  savepoints: number[];
  inserted: boolean;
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
    dataSource: DataSource,
    private readonly hints: Hints,
  ) {
    dataSource.subscribers.push(this);
  }

  add(tx: EntityManager, job: PendingJob): void {
    const buffer = tx.queryRunner && this.open.get(tx.queryRunner);
    if (!buffer || buffer.inserted || tx.queryRunner?.isReleased) {
      throw new Error(
        `"${job.type}" needs an open transaction. Pass the manager that ` +
          'dataSource.transaction() or job.transaction() gives you, and await the call.',
      );
    }
    buffer.jobs.push(job);
  }

  afterTransactionStart({ queryRunner }: TransactionEvent): void {
    const buffer = this.open.get(queryRunner);
    if (buffer) buffer.savepoints.push(buffer.jobs.length);
    else this.open.set(queryRunner, { jobs: [], savepoints: [], inserted: false });
  }

  async beforeTransactionCommit({ queryRunner }: TransactionEvent): Promise<void> {
    const buffer = this.open.get(queryRunner);
    if (!buffer || buffer.savepoints.length > 0) return;
    buffer.inserted = true;
    for (const jobs of chunkBy(buffer.jobs, STATEMENT_BYTES, (job) => job.payload.length + 200)) {
      await insertJobs(queryRunner.manager, jobs);
    }
  }

  afterTransactionCommit({ queryRunner }: TransactionEvent): void {
    if (this.open.get(queryRunner)?.savepoints.pop() === undefined) this.close(queryRunner);
  }

  beforeTransactionRollback({ queryRunner }: TransactionEvent): void {
    const buffer = this.open.get(queryRunner);
    const mark = buffer?.savepoints.pop();
    if (buffer && mark !== undefined) buffer.jobs.length = mark;
    else this.close(queryRunner);
  }

  private close(queryRunner: QueryRunner): void {
    const buffer = this.open.get(queryRunner);
    this.open.delete(queryRunner);
    // Also before a rollback: a COMMIT whose reply was lost may have landed all the same.
    if (buffer?.inserted) this.hints.announce(buffer.jobs.filter((job) => job.delayMs === 0));
  }
}
