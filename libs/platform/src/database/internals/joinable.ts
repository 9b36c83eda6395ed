import type { DataSource, QueryRunner } from 'typeorm';
import { dataSourceOf } from './data-source-of.js';
import { cursorStream } from './cursor-stream.js';
import { execution, within } from '../../execution/execution.js';
import { lateRunner } from './late-runner.js';
import { asWhole } from '../../execution/level.js';

/**
 * A job's transaction, as the service's repositories see it. Each of their operations borrows its
 * query runner, in place of taking a connection from the pool.
 *
 * A promise or a timer that was started inside can outlive the transaction. What it has under way is
 * waited for. What it begins later takes a connection from the pool.
 */
export class Joinable {
  private isOpen = true;
  private lent = 0;
  private onAllReturned: (() => void) | undefined;
  private hasCommitted: boolean | undefined;
  /** Made for the first operation that comes too late to join. */
  private committed: Promise<boolean> | undefined;
  private settle: ((committed: boolean) => void) | undefined;

  /** It takes the runner's `release` and `stream` over, so bind the former first. */
  constructor(private readonly runner: QueryRunner) {
    const release = async (): Promise<void> => {
      if (--this.lent <= 0) this.onAllReturned?.();
    };
    // The loan ends at once, since a stream that is given up never says so.
    const stream = (sql: string, parameters?: unknown[], onEnd?: () => unknown): unknown =>
      cursorStream(runner, sql, parameters).finally(onEnd);
    // Not written in place, or V8 would make them in its old generation.
    runner.release = release;
    runner.stream = stream as QueryRunner['stream'];
  }

  /** The transaction of the running job, if it is one of this data source. */
  static of(dataSource: DataSource): Joinable | undefined {
    const transaction = execution.getStore()?.transaction as Joinable | undefined;
    return transaction && dataSourceOf(transaction.runner) === dataSource ? transaction : undefined;
  }

  /** Undefined once the transaction takes no more work. */
  get openRunner(): QueryRunner | undefined {
    return this.isOpen ? this.runner : undefined;
  }

  /** Runs the function that a handler gave to `job.transaction`, or the hooks around it. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    try {
      const result = await asWhole(this.runner, () => within({ transaction: this }, work));
      while (this.lent > 0) await new Promise<void>((done) => (this.onAllReturned = done));
      this.isOpen = false;
      return result;
    } catch (error) {
      this.end(false);
      throw error;
    }
  }

  /** A runner for one operation, which must release it. */
  lend(): QueryRunner {
    if (this.isOpen) {
      this.lent++;
      return this.runner;
    }
    const savepoint = execution.getStore()?.savepoint;
    this.committed ??= new Promise((settle) => {
      if (this.hasCommitted === undefined) this.settle = settle;
      else settle(this.hasCommitted);
    });
    const mayWrite = this.committed.then((committed) => committed && !savepoint?.refusal());
    return lateRunner(dataSourceOf(this.runner), mayWrite);
  }

  /** Only the first call counts. */
  end(committed: boolean): void {
    this.isOpen = false;
    this.hasCommitted ??= committed;
    this.settle?.(committed);
  }
}
