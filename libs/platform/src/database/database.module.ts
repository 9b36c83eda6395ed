import { Module, type DynamicModule, type OnModuleInit } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { Health } from '../observability/health.js';
import { checkTypeOrm } from './check-typeorm.js';
import {
  DATABASE_OPTIONS,
  dataSourceOptions,
  type DatabaseOptions,
  type PostgresOptions,
} from './database-options.js';
import { connectionConfig, DatabaseSettings } from './database-settings.js';
import { joinTransactions } from './join-transactions.js';
import { LibraryPool } from './library-pool.js';
import { migrate } from './migrate.js';
import { Notifications } from './notifications.js';
import { TransactionGuard } from './transaction-guard.js';

export type { DatabaseOptions };

// A server that is restarting or full is worth waiting for. A wrong password or migration is not.
const PASSING = /^(ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|57P0[1235]|53300)$/;

@Module({})
export class DatabaseModule implements OnModuleInit {
  constructor(
    private readonly health: Health,
    private readonly pool: LibraryPool,
    private readonly modules: ModulesContainer,
  ) {}

  static forRoot(options: DatabaseOptions): DynamicModule {
    const typeOrm = TypeOrmModule.forRootAsync({
      inject: [DatabaseSettings],
      useFactory: (settings: DatabaseSettings) => typeOrmOptions(settings, options),
      dataSourceFactory: (loaded) => openDataSource(loaded as PostgresOptions, options),
    });
    const providers = [DatabaseSettings, LibraryPool, Notifications, TransactionGuard];
    return {
      module: DatabaseModule,
      global: true,
      imports: [typeOrm],
      providers: [...providers, { provide: DATABASE_OPTIONS, useValue: options }],
      exports: providers,
    };
  }

  onModuleInit(): void {
    const roots = [...this.modules.values()].filter(({ name }) => name === 'TypeOrmCoreModule');
    if (roots.filter(({ providers }) => providers.has(DataSource)).length > 1) {
      throw new Error(
        'TypeOrmModule.forRoot() makes a second default data source, whose writes would not ' +
          'commit with jobs. Move its options to ServiceModule.forRoot({ typeorm }), or name it.',
      );
    }
    const ping = { name: 'ping', text: 'SELECT 1' };
    const check = (): Promise<undefined> => this.pool.run(ping).then(() => undefined);
    this.health.register('database', { critical: true, check });
  }
}

function typeOrmOptions(
  settings: DatabaseSettings,
  options: DatabaseOptions,
): TypeOrmModuleOptions {
  const { statement_timeout, lock_timeout, ...pool } = options.typeorm?.extra ?? {};
  const timeouts = Object.entries({ statement_timeout, lock_timeout }).filter(
    (entry): entry is [string, number] => entry[1] !== undefined,
  );
  const connection = connectionConfig(settings, 'service', Object.fromEntries(timeouts));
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
  await migrate(loaded.url as string, options.migrations ?? [], { ...options, entities });
  const dataSource = await new DataSource(loaded).initialize();
  joinTransactions(dataSource);
  try {
    await checkTypeOrm(dataSource);
    return dataSource;
  } catch (error) {
    await dataSource.destroy();
    throw error;
  }
}
