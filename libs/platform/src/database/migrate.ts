import { Logger, type Type } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { DataSource, MigrationExecutor, type MigrationInterface, type QueryRunner } from 'typeorm';
import { LIBRARY_MIGRATIONS } from './migrations/index.js';

export type Migrations = Type<MigrationInterface>[];

const LOCK = "hashtext('waybill migrations')";
const logger = new Logger('Migrations');

/** Runs the library's pending migrations, then the service's. Returns their names. */
export function migrate(url: string, migrations: Migrations): Promise<string[]> {
  return withMigrationLock(url, migrations, async (service, runner) => {
    await runner.query('CREATE SCHEMA IF NOT EXISTS waybill');
    const library = await open(url, LIBRARY_MIGRATIONS, 'waybill');
    try {
      const ran = [
        ...(await executorOn(library, runner).executePendingMigrations()),
        ...(await service.executePendingMigrations()),
      ].map(({ name }) => name);
      for (const name of ran) logger.log(`Ran ${name}`);
      return ran;
    } finally {
      await library.destroy();
    }
  });
}

/**
 * Gives `work` the service's migrations while no other instance has them. They run on the
 * connection that holds the lock, so they cannot outlive it.
 */
export async function withMigrationLock<T>(
  url: string,
  migrations: Migrations,
  work: (executor: MigrationExecutor, runner: QueryRunner) => Promise<T>,
): Promise<T> {
  const dataSource = await open(url, migrations);
  try {
    const runner = dataSource.createQueryRunner();
    // Polling, because a statement that waits for the lock holds a snapshot, and that would
    // deadlock with a migration that creates an index concurrently.
    while (!(await tryLock(runner))) await setTimeout(100);
    return await work(executorOn(dataSource, runner), runner);
  } finally {
    await dataSource.destroy();
  }
}

async function tryLock(runner: QueryRunner): Promise<boolean> {
  const [row] = await runner.manager.query<{ locked: boolean }[]>(
    `SELECT pg_try_advisory_lock(${LOCK}) AS locked`,
  );
  return row?.locked === true;
}

function open(url: string, migrations: Migrations, schema?: string): Promise<DataSource> {
  return new DataSource({
    type: 'postgres',
    url,
    schema,
    migrations,
    migrationsTableName: schema ? 'migration' : 'migrations',
    applicationName: 'waybill migrations',
    connectTimeoutMS: 10_000,
    installExtensions: false,
  }).initialize();
}

function executorOn(dataSource: DataSource, runner: QueryRunner): MigrationExecutor {
  const executor = new MigrationExecutor(dataSource, runner);
  executor.transaction = 'each';
  return executor;
}
