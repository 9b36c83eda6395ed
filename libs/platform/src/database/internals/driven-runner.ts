import type { DataSource, QueryRunner } from 'typeorm';
import { BroadcasterResult } from 'typeorm/subscriber/BroadcasterResult.js';
import type { Connection } from './connection.js';

type Query = (sql: string, ...rest: unknown[]) => Promise<unknown>;

/** The stages of a transaction, by TypeORM's names for its subscribers' hooks. */
export type Stage = `${'Before' | 'After'}Transaction${'Start' | 'Commit' | 'Rollback'}`;

interface Watcher {
  admit(sql: string, send: () => Promise<unknown>): Promise<unknown>;
  onNested(): void;
}

interface Internals {
  isTransactionActive: boolean;
  transactionDepth: number;
  databaseConnection: Connection | undefined;
}

/**
 * A query runner whose outermost transaction the library begins and ends by itself. To the app and
 * its subscribers that is a transaction like any other, and TypeORM still makes the nested ones.
 */
export class DrivenRunner {
  readonly runner: QueryRunner;
  /** The runner's own, whatever takes its place on it later. */
  readonly query: Query;

  private readonly releaseRunner: () => Promise<void>;
  /**
   * V8 makes a function that is assigned to a property in its old generation, and TypeORM gives each
   * runner one. So all that the runner still reaches after its release outlives the next collections.
   */
  private watcher: Watcher | undefined;

  constructor(dataSource: DataSource) {
    const runner = (this.runner = dataSource.createQueryRunner());
    this.query = runner.query.bind(runner) as Query;
    this.releaseRunner = runner.release.bind(runner);
    const start = runner.startTransaction.bind(runner);
    const query: Query = (sql, ...rest) => {
      const send = (): Promise<unknown> => this.query(sql, ...rest);
      return this.watcher ? this.watcher.admit(sql, send) : send();
    };
    const startTransaction: QueryRunner['startTransaction'] = (isolation) => {
      this.watcher?.onNested();
      return start(isolation);
    };
    runner.query = query as QueryRunner['query'];
    runner.startTransaction = startTransaction;
  }

  /** 0 outside the transaction, and above 1 in a nested one. */
  get depth(): number {
    return this.internals.transactionDepth;
  }

  set depth(depth: number) {
    this.internals.transactionDepth = depth;
    this.internals.isTransactionActive = depth > 0;
  }

  /** Runs the subscribers' hooks. Most return nothing, and then there is nothing to wait for. */
  tell(stage: Stage): Promise<unknown> | undefined {
    const result = new BroadcasterResult();
    this.runner.broadcaster[`broadcast${stage}Event`](result);
    return result.promises.length > 0 ? result.wait() : undefined;
  }

  /** As under TypeORM, these hooks find the transaction active already, and so open no other. */
  async tellOfStart(): Promise<void> {
    this.internals.isTransactionActive = true;
    try {
      await this.tell('BeforeTransactionStart');
    } finally {
      this.internals.isTransactionActive = false;
    }
  }

  /** Makes it use another runner's connection, or with none, take its own again. */
  borrow(connection: Connection | undefined): void {
    this.internals.databaseConnection = connection;
  }

  /** Shows all queries and nested transactions to `watcher`, until the release. */
  watch(watcher: Watcher): void {
    this.watcher = watcher;
  }

  release(): Promise<void> {
    this.watcher = undefined;
    return this.releaseRunner();
  }

  private get internals(): Internals {
    return this.runner as unknown as Internals;
  }
}
