import type { DataSource } from 'typeorm';
import { REACHING } from './adopt-pool.js';
import { ConnectionPool } from './connection-pool.js';
import type { PostgresOptions } from '../database-options.js';

type Options = Omit<PostgresOptions, 'extra' | 'driver'> & {
  extra?: Record<string, unknown>;
  driver?: { Pool?: unknown };
};

const CREDENTIALS = ['host', 'port', 'username', 'password', 'database', 'ssl', 'replication'];

/** Whether the library has made it, and not the app. */
export function isLibrarys(dataSource: DataSource): boolean {
  return (dataSource.options as Options).driver?.Pool === ConnectionPool;
}

/** The server and the database that a data source writes to, as far as its options say. */
export function targetOf(dataSource: DataSource): string {
  const options = dataSource.options as Options;
  const given = { ...(options.replication?.master ?? options), ...options.extra };
  const { connectionString = given.url } = given as { connectionString?: string };
  return connectionString
    ? targetOfUrl(connectionString)
    : `${given.host}:${given.port ?? 5432}/${given.database}`;
}

export function targetOfUrl(url: string): string {
  if (!URL.canParse(url)) return url;
  const { hostname, port, pathname } = new URL(url);
  return `${hostname}:${port || 5432}${pathname}`;
}

/** Points a data source that is not yet open at `url`, and leaves the making of tables to the caller. */
export function redirect(dataSource: DataSource, url: string): void {
  const given = dataSource.options as Options;
  const elsewhere = REACHING.filter((name) => name !== 'options');
  // A copy, since the app's module keeps the original for its next start.
  const options = {
    ...without(given, CREDENTIALS),
    url,
    extra: without(given.extra ?? {}, elsewhere),
    synchronize: false,
    migrationsRun: false,
    dropSchema: false,
  };
  Object.assign(dataSource, { options });
  const database = new URL(url).pathname.slice(1);
  Object.assign(dataSource.driver, { options, database, isReplicated: false });
}

function without(fields: object, names: string[]): object {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}
