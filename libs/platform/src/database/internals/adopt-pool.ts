import pg from 'pg';
import type { DataSource } from 'typeorm';
import { watchPool } from './connection-pool.js';
import { Connection, type ConnectionConfig } from './connection.js';
import type { DatabaseTimeouts } from '../database-settings.js';
import { KEEP_ALIVE } from '../database.js';

/** pg's options that say where to connect, how, and as whom. */
export const REACHING = [
  'connectionString',
  'host',
  'port',
  'user',
  'password',
  'database',
  'options',
  'ssl',
  'sslnegotiation',
  'enableChannelBinding',
  'scramMaxIterations',
  'stream',
];

interface Driver {
  postgres: typeof pg;
  master: pg.Pool & { Client: unknown };
}

/** The pool of the primary. */
export function poolOf({ driver }: DataSource): pg.Pool {
  return (driver as unknown as Driver).master;
}

/** For further connections to the database that a data source writes to. */
export function serverOf(dataSource: DataSource): pg.ClientConfig {
  return reaching(poolOf(dataSource).options);
}

/**
 * Has the pool of an app's data source lend the library's kind of connection from now on. It stays
 * the same pool, since the app may hold it or listen to it. Those that it has open are closed as
 * they come up.
 */
export function adoptPool(dataSource: DataSource, timeouts: DatabaseTimeouts): void {
  const problem = refusal(dataSource);
  if (problem) throw new Error(`ServiceModule cannot use its dataSource: ${problem}`);
  const { master: pool, postgres } = dataSource.driver as unknown as Driver;
  const { DATABASE_CONNECT_TIMEOUT, DATABASE_IDLE_TRANSACTION_TIMEOUT } = timeouts;
  pool.Client = class extends Connection {
    constructor(options: ConnectionConfig) {
      super({
        ...KEEP_ALIVE,
        // Those of the pg that TypeORM loaded, which is where the app has set its parsers.
        types: postgres.types,
        ...options,
        // The pool hides the password from a spread.
        ...reaching(options),
        connectionTimeoutMillis: options.connectionTimeoutMillis || DATABASE_CONNECT_TIMEOUT,
        guest: { idleTransactionMs: DATABASE_IDLE_TRANSACTION_TIMEOUT },
      });
    }
  };
  watchPool(pool, DATABASE_CONNECT_TIMEOUT);
}

function reaching(options: pg.PoolConfig): pg.ClientConfig {
  const entries = REACHING.map((name) => [name, Reflect.get(options, name) as unknown] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function refusal(dataSource: DataSource): string | undefined {
  const { postgres, master } = dataSource.driver as unknown as Partial<Driver>;
  if (!postgres || typeof master?.Client !== 'function') {
    return 'this version of TypeORM or pg keeps its pool where the library does not look.';
  }
  const extra = ['Client', 'pipeline', 'binary'].find((it) => Reflect.get(master.options, it));
  if (extra) return `extra.${extra} changes the client, which the library must be able to extend.`;
  const { driver } = dataSource.options as { driver?: unknown };
  // Only pg itself has `native`, which TypeORM takes in its place wherever pg-native is installed.
  if (postgres.Client === pg.Client || (!driver && 'native' in postgres)) return undefined;
  return driver
    ? 'its "driver" is not pg, whose client the library must be able to extend.'
    : 'it uses pg-native, whose client the library cannot extend. Uninstall it.';
}
