import { Logger } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { DataSource, MigrationExecutor, type QueryRunner } from 'typeorm';
import { dataSourceOf } from './internals/data-source-of.js';
import { checkPg } from './internals/check-pg.js';
import { checkPooler } from './check-pooler.js';
import { checkTypeOrm } from './internals/check-typeorm.js';
import { dataSourceOptions, type DatabaseOptions, type Migrations } from './database-options.js';
import { KEEP_ALIVE } from './database.js';
import { LIBRARY_MIGRATIONS } from './migrations/index.js';
import { checkOwner, claimDatabase } from './owner.js';
import { checkPrivileges, needingPrivileges } from './privileges.js';
import { serverAt, type Server } from './server.js';

const TRY_LOCK = "SELECT WHERE pg_try_advisory_lock(hashtext('waybill migrations'))";
// The session that holds the lock idles while the library's data source connects.
const STAY_CONNECTED = `
  SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'`;
const HAS_SCHEMA = 'SELECT FROM pg_namespace WHERE nspname = $1';
const LIBRARY = { typeorm: { schema: 'waybill', migrationsTableName: 'migration' } };
const logger = new Logger('Migrations');

/**
 * Runs the library's pending migrations, then the service's. Returns their names. With none
 * pending it creates nothing, so a role that may only read and write gets through.
 */
export async function migrate(
  target: string | Server,
  migrations: Migrations,
  options: DatabaseOptions = {},
): Promise<string[]> {
  const server = serverOf(target, options);
  const work = async (_: MigrationExecutor, runner: QueryRunner): Promise<string[]> => {
    // Without it, a table that the role may not see would look like a pending migration.
    await checkPrivileges(runner.manager, {
      migrationsTableName: 'migrations',
      ...options.typeorm,
    });
    await ensureSchema(runner, 'waybill');
    // TypeORM keeps its record of migrations there, so no migration could create it.
    if (options.typeorm?.schema) await ensureSchema(runner, options.typeorm.schema);
    const library = await open(server, LIBRARY_MIGRATIONS, LIBRARY);
    try {
      // On this data source, since it has none of the app's subscribers and loggers.
      await checkTypeOrm(library);
      await checkPg(library.createQueryRunner());
      const ran = await runPending(library, runner);
      if (options.name) await claimDatabase(runner.manager, options.name);
      return [...ran, ...(await runPending(dataSourceOf(runner), runner))];
    } finally {
      await library.destroy();
    }
  };
  return withMigrationLock(server, migrations, work, options);
}

/** Runs the library's pending migrations alone, for an app that runs its own. */
export function migrateLibrary(target: string | Server, name?: string): Promise<string[]> {
  return migrate(target, [], { ...LIBRARY, name });
}

export function logMigrations(names: string[]): void {
  for (const name of names) logger.log(`Ran ${name}`);
}

/**
 * Gives `work` the service's migrations while no other instance has them. They run on the
 * connection that holds the lock, so they cannot outlive it. It refuses another service's database.
 */
export async function withMigrationLock<T>(
  target: string | Server,
  migrations: Migrations,
  work: (executor: MigrationExecutor, runner: QueryRunner) => Promise<T>,
  options: DatabaseOptions,
): Promise<T> {
  const server = serverOf(target, options);
  await checkPooler(server);
  const dataSource = await open(server, migrations, options);
  try {
    const runner = dataSource.createQueryRunner();
    await runner.query(STAY_CONNECTED);
    // Polling, because a statement that waits for the lock holds a snapshot, and that would
    // deadlock with a migration that creates an index concurrently.
    while (!(await findsRow(runner, TRY_LOCK))) await setTimeout(100);
    if (options.name) await checkOwner(runner.manager, options.name);
    return await work(executorOn(dataSource, runner), runner);
  } finally {
    await dataSource.destroy();
  }
}

/** Not IF NOT EXISTS, which needs the right to create a schema even if it does exist. */
async function ensureSchema(runner: QueryRunner, name: string): Promise<void> {
  if (await findsRow(runner, HAS_SCHEMA, [name])) return;
  await needingPrivileges(runner.manager, `create the schema ${name}`, () =>
    runner.query(`CREATE SCHEMA ${pg.escapeIdentifier(name)}`),
  );
}

async function runPending(source: DataSource, runner: QueryRunner): Promise<string[]> {
  if (source.migrations.length === 0) return [];
  const executor = executorOn(source, runner);
  const running = <T>(names: string[], work: () => Promise<T>): Promise<T> =>
    needingPrivileges(runner.manager, `run ${names.join(', ')}`, work);
  const all = source.migrations.map((it) => it.name ?? it.constructor.name);
  // If none has run yet, TypeORM 0.3 creates its record of migrations even to list them.
  const pending = (await running(all, () => executor.getPendingMigrations())).map((it) => it.name);
  if (pending.length > 0) await running(pending, () => executor.executePendingMigrations());
  return pending;
}

async function findsRow(runner: QueryRunner, query: string, values?: string[]): Promise<boolean> {
  return (await runner.manager.query<unknown[]>(query, values)).length > 0;
}

function serverOf(target: string | Server, { databasePassword }: DatabaseOptions): Server {
  return typeof target === 'string' ? serverAt(target, databasePassword) : target;
}

function open(
  server: Server,
  migrations: Migrations,
  options: DatabaseOptions,
): Promise<DataSource> {
  const connection = {
    connectionTimeoutMillis: 10_000,
    ...server,
    ...KEEP_ALIVE,
    application_name: 'waybill migrations',
  };
  const source = { ...dataSourceOptions(undefined, options, connection), migrations };
  return new DataSource(source).initialize();
}

function executorOn(dataSource: DataSource, runner: QueryRunner): MigrationExecutor {
  const executor = new MigrationExecutor(dataSource, runner);
  executor.transaction = dataSource.options.migrationsTransactionMode ?? 'each';
  return executor;
}
