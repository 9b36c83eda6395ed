import { Module, type DynamicModule } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { AppIdentity } from './app-identity.js';
import { AppSettings } from './app-settings.js';
import { Probes } from './probes.js';

/** What every app has, with or without a database: a name, settings, health and metrics. */
@Module({})
export class AppBaseModule {
  static forRoot({ name }: { name: string }): DynamicModule {
    const identity = { provide: AppIdentity, useFactory: () => new AppIdentity(name) };
    return {
      module: AppBaseModule,
      global: true,
      providers: [identity, AppSettings, Health, Metrics, Probes],
      exports: [AppIdentity, AppSettings, Health, Metrics],
    };
  }
}
