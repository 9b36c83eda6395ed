import { Module, type DynamicModule, type ModuleMetadata } from '@nestjs/common';
import type { Provided } from '../util/provided.js';
import { appsDataSource, type GuestOptions } from './apps-data-source.js';
import { DatabaseHealth } from './database-health.js';
import type { DatabaseOptions } from './database-options.js';
import { Database, ServiceDataSource } from './database.js';
import { LibraryPool } from './library-pool.js';
import { Notifications } from './notifications.js';
import { ownDataSource } from './own-data-source.js';
import { TransactionGuard } from './internals/transaction-guard.js';

@Module({})
export class DatabaseModule {
  static forRoot(options: DatabaseOptions): DynamicModule {
    return around(ownDataSource(options));
  }

  static forDataSource(options: Provided<GuestOptions>): DynamicModule {
    return around(appsDataSource(options));
  }
}

/** The module, around the providers of `Database` and `ServiceDataSource`. */
function around({ imports = [], providers = [], exports = [] }: ModuleMetadata): DynamicModule {
  const common = [LibraryPool, Notifications, TransactionGuard];
  return {
    module: DatabaseModule,
    global: true,
    imports,
    providers: [...providers, ...common, DatabaseHealth],
    exports: [...exports, ...common, Database, ServiceDataSource],
  };
}
