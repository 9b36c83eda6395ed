import type { ModuleMetadata } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { checkJoining } from './internals/check-typeorm.js';
import {
  DATABASE_OPTIONS,
  dataSourceOptions,
  type DatabaseOptions,
  type PostgresOptions,
} from './database-options.js';
import { DatabaseSettings } from './database-settings.js';
import { Database, ServiceDataSource } from './database.js';
import { joinTransactions } from './internals/join-transactions.js';
import { logMigrations, migrate } from './migrate.js';

// A server that is restarting or full is worth waiting for. A wrong password or migration is not.
const PASSING = /^(ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|57P0[1235]|53300)$/;

/** Opens the app's default data source on `DATABASE_URL`, in place of `TypeOrmModule.forRoot`. */
export function ownDataSource(options: DatabaseOptions): ModuleMetadata {
  const typeOrm = TypeOrmModule.forRootAsync({
    inject: [DatabaseSettings, ModulesContainer],
    useFactory(settings: DatabaseSettings, modules: ModulesContainer) {
      refuseSecondDefault(modules);
      return typeOrmOptions(settings, options);
    },
    dataSourceFactory: (loaded) => openDataSource(loaded as PostgresOptions, options),
  });
  return {
    imports: [typeOrm],
    providers: [
      DatabaseSettings,
      { provide: DATABASE_OPTIONS, useValue: options },
      { provide: ServiceDataSource, useExisting: DataSource },
      {
        provide: Database,
        inject: [DatabaseSettings],
        useFactory: (it: DatabaseSettings) => Database.of(it),
      },
    ],
    exports: [DatabaseSettings],
  };
}

function refuseSecondDefault(modules: ModulesContainer): void {
  const roots = [...modules.values()].filter(({ name }) => name === 'TypeOrmCoreModule');
  if (roots.filter(({ providers }) => providers.has(DataSource)).length <= 1) return;
  throw new Error(
    'TypeOrmModule.forRoot() makes a second default data source, whose writes would not commit ' +
      'with jobs. Move its options to ServiceModule.forRoot({ typeorm }), or keep it and give ' +
      'ServiceModule.forRoot({ dataSource: getDataSourceToken() }), or name it.',
  );
}

function typeOrmOptions(
  settings: DatabaseSettings,
  options: DatabaseOptions,
): TypeOrmModuleOptions {
  const { statement_timeout, lock_timeout, ...pool } = options.typeorm?.extra ?? {};
  const timeouts = Object.entries({ statement_timeout, lock_timeout }).filter(
    (entry): entry is [string, number] => entry[1] !== undefined,
  );
  const connection = Database.of(settings).connectionConfig(
    'service',
    Object.fromEntries(timeouts),
  );
  return {
    retryAttempts: 30,
    retryDelay: 1000,
    verboseRetryLog: true,
    toRetry: (error: NodeJS.ErrnoException) => PASSING.test(error.code ?? ''),
    ...dataSourceOptions(settings.DATABASE_URL, options, { ...pool, ...connection }),
    poolSize: settings.DATABASE_POOL_SIZE,
  };
}

/** `loaded` has the entities that `autoLoadEntities` found, too. */
async function openDataSource(
  loaded: PostgresOptions,
  options: DatabaseOptions,
): Promise<DataSource> {
  const entities = loaded.entities as DatabaseOptions['entities'];
  const { migrations = [] } = options;
  logMigrations(await migrate(loaded.url as string, migrations, { ...options, entities }));
  const dataSource = await new DataSource(loaded).initialize();
  try {
    joinTransactions(dataSource);
    await checkJoining(dataSource);
    return dataSource;
  } catch (error) {
    await dataSource.destroy();
    throw error;
  }
}
