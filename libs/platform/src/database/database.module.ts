import { Module, type DynamicModule, type ModuleMetadata, type OnModuleInit } from '@nestjs/common';
import { Health } from '../observability/health.js';
import type { Provided } from '../util/provided.js';
import { appsDataSource, type GuestOptions } from './apps-data-source.js';
import type { DatabaseOptions } from './database-options.js';
import { Database, ServiceDataSource } from './database.js';
import { LibraryPool } from './library-pool.js';
import { Notifications } from './notifications.js';
import { ownDataSource } from './own-data-source.js';
import { TransactionGuard } from './internals/transaction-guard.js';

export type { DatabaseOptions };

@Module({})
export class DatabaseModule implements OnModuleInit {
  constructor(
    private readonly health: Health,
    private readonly pool: LibraryPool,
  ) {}

  static forRoot(options: DatabaseOptions): DynamicModule {
    return around(ownDataSource(options));
  }

  static forDataSource(options: Provided<GuestOptions>): DynamicModule {
    return around(appsDataSource(options));
  }

  onModuleInit(): void {
    const ping = { name: 'ping', text: 'SELECT 1' };
    const check = (): Promise<undefined> => this.pool.run(ping).then(() => undefined);
    this.health.register('database', { critical: true, check });
  }
}

/** The module, around the providers of `Database` and `ServiceDataSource`. */
function around({ imports = [], providers = [], exports = [] }: ModuleMetadata): DynamicModule {
  const common = [LibraryPool, Notifications, TransactionGuard];
  return {
    module: DatabaseModule,
    global: true,
    imports,
    providers: [...providers, ...common],
    exports: [...exports, ...common, Database, ServiceDataSource],
  };
}
