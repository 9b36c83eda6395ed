import pg from 'pg';
import type { Borrower } from '../execution/borrower.js';
import { execution } from '../execution/execution.js';
import { Connection, type ConnectionConfig } from './connection.js';
import { markFault } from './faults.js';

export const POOL_TIMEOUT = 'timeout exceeded when trying to connect';

type Lend = Parameters<pg.Pool['connect']>[0];

/** A pg pool that knows who has each connection, and replaces those that have turned read-only. */
export class ConnectionPool extends pg.Pool {
  private lent = 0;

  constructor(config: ConnectionConfig) {
    super({ ...config, Client: Connection });
    this.on('acquire', () => this.lent++);
    this.on('release', (_error, client) => {
      this.lent--;
      const connection = client as pg.Client as Connection;
      connection.borrower = undefined;
      connection.dropDeferred();
    });
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(lend: Lend): void;
  override connect(lend?: Lend): Promise<pg.PoolClient> | void {
    if (lend) return this.lendTo(execution.getStore()?.call?.borrower, lend);
    return new Promise((resolve, reject) => {
      this.connect((error, client) => (client ? resolve(client) : reject(error)));
    });
  }

  private lendTo(borrower: Borrower | undefined, lend: Lend): void {
    super.connect((error, client, release) => {
      const connection = client as pg.Client as Connection | undefined;
      if (connection?.isStale) {
        release(true);
        return this.lendTo(borrower, lend);
      }
      if (connection) connection.borrower = borrower;
      if (error && !this.isExhausted(error)) {
        markFault(error, 'outage');
        borrower?.meet(error);
      }
      lend(error, client, release);
    });
  }

  /** The wait also times out when the pool is full of connections that the server never answers. */
  private isExhausted({ message }: Error): boolean {
    return message === POOL_TIMEOUT && this.lent >= this.options.max;
  }
}
