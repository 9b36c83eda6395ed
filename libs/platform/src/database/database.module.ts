import { Module, type DynamicModule, type OnModuleInit, type Type } from '@nestjs/common';
import { TypeOrmModule, type TypeOrmModuleOptions } from '@nestjs/typeorm';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { Health } from '../observability/health.js';
import { connectionConfig, DatabaseSettings } from './database-settings.js';
import { LibraryPool } from './library-pool.js';
import { migrate, type Migrations } from './migrate.js';
import { Notifications } from './notifications.js';
import { RollbackGuard } from './rollback-guard.js';

export interface DatabaseOptions {
  entities?: Type[];
  migrations?: Migrations;
}

// A server that is still starting is worth waiting for. A wrong password or migration is not.
const STARTING = new Set(['ECONNREFUSED', 'ECONNRESET', 'ENOTFOUND', 'EAI_AGAIN', '57P03']);

@Module({})
export class DatabaseModule implements OnModuleInit {
  constructor(
    private readonly health: Health,
    private readonly pool: LibraryPool,
  ) {}

  static forRoot({ entities = [], migrations = [] }: DatabaseOptions): DynamicModule {
    const typeOrm = TypeOrmModule.forRootAsync({
      inject: [DatabaseSettings],
      useFactory: (settings: DatabaseSettings) => typeOrmOptions(settings, entities),
      dataSourceFactory: async (options) => {
        const postgres = options as Extract<DataSourceOptions, { type: 'postgres' }>;
        await migrate(postgres.url as string, migrations);
        return new DataSource(postgres).initialize();
      },
    });
    const providers = [DatabaseSettings, LibraryPool, Notifications, RollbackGuard];
    return {
      module: DatabaseModule,
      global: true,
      imports: [typeOrm],
      providers,
      exports: providers,
    };
  }

  onModuleInit(): void {
    const ping = { name: 'ping', text: 'SELECT 1' };
    const check = (): Promise<undefined> => this.pool.run(ping).then(() => undefined);
    this.health.register('database', { critical: true, check });
  }
}

function typeOrmOptions(settings: DatabaseSettings, entities: Type[]): TypeOrmModuleOptions {
  return {
    type: 'postgres',
    url: settings.DATABASE_URL,
    entities,
    poolSize: settings.DATABASE_POOL_SIZE,
    extra: connectionConfig(settings, 'service'),
    // gen_random_uuid() is built in, so a service's role needs no right to install extensions.
    uuidExtension: 'pgcrypto',
    installExtensions: false,
    retryAttempts: 30,
    retryDelay: 1000,
    verboseRetryLog: true,
    toRetry: (error: NodeJS.ErrnoException) => STARTING.has(error.code ?? ''),
  };
}
