import { Logger } from '@nestjs/common';
import type { MigrationExecutor } from 'typeorm';
import {
  migrate,
  migrateLibrary,
  placeOf,
  withMigrationLock,
} from '@app/platform/tooling/database';
import { withServiceDatabase } from '../stack/service-database.js';
import { CommandError } from '../workspace/command-error.js';
import { findService, idOf } from '../workspace/services.js';
import { explain } from './failure.js';
import { loadDatabaseOptions, loadMigrations } from './service-files.js';

export async function runMigrations(service: string): Promise<string> {
  const migrations = await loadMigrations(service);
  const options = await loadDatabaseOptions(service);
  return withServiceDatabase(idOf(findService(service)), (url) =>
    report(url, () => migrate(url, migrations, options)),
  );
}

export function runLibraryMigrations(service: string): Promise<string> {
  const url = process.env.DATABASE_URL;
  if (!url) throw new CommandError("Set DATABASE_URL to the service's database.");
  return report(url, () => migrateLibrary(url, service));
}

async function report(url: string, run: () => Promise<string[]>): Promise<string> {
  Logger.overrideLogger(false);
  const ran = await run().catch(explain(`Could not migrate ${place(url)}`));
  return ran.length > 0
    ? ran.map((name) => `Ran ${name} on ${place(url)}.`).join('\n')
    : `Nothing to run: ${place(url)} is up to date.`;
}

/** Only the service's own migrations: the library's tables hold its jobs. */
export async function revertMigration(service: string): Promise<string> {
  const migrations = await loadMigrations(service);
  const options = await loadDatabaseOptions(service);
  return withServiceDatabase(idOf(findService(service)), (url) => {
    const revert = async (executor: MigrationExecutor): Promise<string> => {
      const [last] = await executor.getExecutedMigrations();
      if (!last) return `Nothing to revert: no migration of ${service} has run on ${place(url)}.`;
      // TypeORM heeds a migration's `transaction = false` only on the way up.
      const outside = migrations.some((Migration) => {
        const { name = Migration.name, transaction } = new Migration();
        return name === last.name && transaction === false;
      });
      if (outside) executor.transaction = 'none';
      await executor.undoLastMigration();
      return (
        `Reverted ${last.name} on ${place(url)}.\n` +
        `${service} runs it again when it next starts, unless you take it out of migrations/index.ts.`
      );
    };
    return withMigrationLock(url, migrations, revert, options).catch(
      explain(`Could not revert on ${place(url)}`),
    );
  });
}

function place(url: string): string {
  try {
    return placeOf(url);
  } catch {
    return 'the database';
  }
}
