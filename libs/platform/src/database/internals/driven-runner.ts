import type { DataSource, QueryRunner } from 'typeorm';
import type { Connection } from './connection.js';

type Query = (sql: string, ...rest: unknown[]) => Promise<unknown>;

/** The stages of a transaction, by TypeORM's names for its subscribers' hooks. */
export type Stage = `${'Before' | 'After'}Transaction${'Start' | 'Commit' | 'Rollback'}`;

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
  /** The runner's own, whatever takes their place on it later. */
  readonly query: Query;
  readonly release: () => Promise<void>;

  constructor(dataSource: DataSource) {
    this.runner = dataSource.createQueryRunner();
    this.query = this.runner.query.bind(this.runner) as Query;
    this.release = this.runner.release.bind(this.runner);
  }

  /** 0 outside the transaction, and above 1 in a nested one. */
  get depth(): number {
    return this.internals.transactionDepth;
  }

  set depth(depth: number) {
    this.internals.transactionDepth = depth;
    this.internals.isTransactionActive = depth > 0;
  }

  /** Runs the subscribers' hooks. */
  tell(stage: Stage): Promise<void> {
    return this.runner.broadcaster.broadcast(stage as 'BeforeTransactionStart');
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

  /** Sends all queries from now on through `admit`, and reports each nested transaction. */
  watch(admit: (sql: string, send: () => Promise<unknown>) => unknown, onNested: () => void): void {
    const { runner, query } = this;
    const start = runner.startTransaction.bind(runner);
    runner.query = ((sql: string, ...rest: unknown[]) =>
      admit(sql, () => query(sql, ...rest))) as QueryRunner['query'];
    runner.startTransaction = (isolation) => {
      onNested();
      return start(isolation);
    };
  }

  private get internals(): Internals {
    return this.runner as unknown as Internals;
  }
}
