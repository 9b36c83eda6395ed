import pg from 'pg';
import type { Borrower, Permit } from '../../execution/borrower.js';
import { execution } from '../../execution/execution.js';
import { Connection, type ConnectionConfig } from './connection.js';
import { markFault } from '../faults.js';

export const POOL_TIMEOUT = 'timeout exceeded when trying to connect';

type Lend = Parameters<pg.Pool['connect']>[0];

const watched = new WeakSet<pg.Pool>();

/** A pool of the library's own making. */
export class ConnectionPool extends pg.Pool {
  constructor(config: ConnectionConfig) {
    super({ ...config, Client: Connection });
    watchPool(this);
  }
}

/**
 * Makes a pg pool know who has each connection, lend to handlers only in their turn, and replace
 * connections that have turned read-only. Where the pool would wait for ever, a handler looks again
 * after `handlersWaitMs`.
 */
export function watchPool(pool: pg.Pool, handlersWaitMs?: number): void {
  if (watched.has(pool)) return;
  watched.add(pool);
  const { options } = pool;
  const connect = pool.connect.bind(pool) as (lend: Lend) => void;
  const lent = new Set<pg.PoolClient>();
  pool.on('acquire', (client) => lent.add(client));
  pool.on('release', (_error, client) => {
    lent.delete(client);
    if (!(client instanceof Connection)) return;
    client.permit?.end();
    client.borrower = client.permit = undefined;
    client.dropDeferred();
    // TypeORM lets one go whose ROLLBACK a subscriber has prevented. The next borrower would commit it.
    if (client.owesRollback) void client.end();
  });

  /** The wait also times out when the pool is full of connections that the server never answers. */
  const isExhausted = ({ message }: Error): boolean =>
    message === POOL_TIMEOUT && lent.size >= options.max;

  function lendTo(borrower: Borrower | undefined, lend: Lend, permit?: Permit): void {
    if (permit?.isWanted === false) return;
    const { connectionTimeoutMillis } = options;
    // pg reads it before `connect` returns.
    if (borrower) options.connectionTimeoutMillis ||= handlersWaitMs;
    connect((error, client, release) => {
      if (permit?.isWanted === false) return client && release();
      if (client instanceof Connection && !client.isStale) {
        client.borrower = borrower;
        client.permit = permit;
        permit?.use(client);
      } else if (client) {
        release(true);
        return lendTo(borrower, lend, permit);
      } else if (error && !isExhausted(error)) {
        markFault(error, 'outage');
        borrower?.meet(error);
      } else if (permit?.outwaitsPool) {
        return lendTo(borrower, lend, permit);
      }
      if (error) permit?.end();
      lend(error, client, release);
    });
    options.connectionTimeoutMillis = connectionTimeoutMillis;
  }

  function queue(borrower: Borrower | undefined, lend: Lend): void {
    if (!borrower) return lendTo(undefined, lend);
    borrower.queueFor(
      pool,
      (permit) => lendTo(borrower, lend, permit),
      (error) => lend(error, undefined, () => undefined),
    );
  }

  pool.connect = ((lend?: Lend) => {
    if (lend) return queue(execution.getStore()?.call?.borrower, lend);
    return new Promise((resolve, reject) => {
      pool.connect((error, client) => (client ? resolve(client) : reject(error)));
    });
  }) as pg.Pool['connect'];
}
