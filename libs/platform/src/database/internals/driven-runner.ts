import type { DataSource, QueryRunner } from 'typeorm';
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
  /** The runner's own, whatever takes their place on it later. */
  readonly query: Query;
  readonly release: () => Promise<void>;
  /** Sees the runner's queries and nested transactions. */
  watcher: Watcher | undefined;

  constructor(dataSource: DataSource) {
    const runner = (this.runner = dataSource.createQueryRunner());
    this.query = runner.query.bind(runner) as Query;
    this.release = runner.release.bind(runner);
    const start = runner.startTransaction.bind(runner);
    const query: Query = (sql, ...rest) => {
      const send = (): Promise<unknown> => this.query(sql, ...rest);
      return this.watcher ? this.watcher.admit(sql, send) : send();
    };
    const startTransaction: QueryRunner['startTransaction'] = (isolation) => {
      this.watcher?.onNested();
      return start(isolation);
    };
    // Not written in place, or V8 would make them in its old generation.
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
    const result = { count: 0, promises: [] as Promise<unknown>[] };
    this.runner.broadcaster[`broadcast${stage}Event`](result as never);
    return result.promises.length > 0 ? Promise.all(result.promises) : undefined;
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

  private get internals(): Internals {
    return this.runner as unknown as Internals;
  }
}
