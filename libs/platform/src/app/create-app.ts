import { Module, type DynamicModule, type NestApplicationOptions, type Type } from '@nestjs/common';
import { ApplicationConfig, NestFactory } from '@nestjs/core';
import type { ExpressAdapter, NestExpressApplication } from '@nestjs/platform-express';
import { AppLogger } from '../observability/logger.js';
import { startTracing } from '../observability/tracing.js';
import { checkSettings } from '../settings/check-settings.js';
import { DedicatedEnvironment, Environment, type Variables } from '../settings/environment.js';
import { AppIdentity } from './app-identity.js';
import { AppSettings } from './app-settings.js';
import { Connections } from './connections.js';
import { ExactAdapter } from './exact-integers.js';
import { LibraryRoutes } from './library-routes.js';
import { LogServerErrors } from './log-server-errors.js';

export type AppModule = Type | DynamicModule;

/** Makes the Nest application. The test kit has a second way, which can override providers. */
export type AppFactory = (
  root: DynamicModule,
  adapter: ExpressAdapter,
  options: NestApplicationOptions,
) => Promise<NestExpressApplication>;

@Module({})
class RootModule {}

/** The app's module, with `environment` as the source of its settings. */
function withEnvironment(module: AppModule, environment: Environment): DynamicModule {
  return {
    module: RootModule,
    global: true,
    imports: [module],
    providers: [{ provide: Environment, useValue: environment }, AppSettings, Connections],
    exports: [Environment, AppSettings],
  };
}

/** Builds an app from its module and settings. It is not set up, initialised or listening yet. */
export async function createApp(
  module: AppModule,
  variables: Variables,
  options: NestApplicationOptions = {},
  factory?: AppFactory,
): Promise<NestExpressApplication> {
  const environment = new DedicatedEnvironment(variables);
  const root = withEnvironment(module, environment);
  // A settings class that a test overrides needs no variables.
  if (!factory) await checkSettings(root, environment);
  const settings = new AppSettings(environment);
  const adapter = new ExactAdapter();
  const nestOptions = {
    abortOnError: false,
    ...options,
    logger: options.logger ?? new AppLogger(settings.LOG_LEVEL, settings.LOG_FORMAT),
    // Nest's parser would use up every request's stream. `parseBodies` takes its place.
    bodyParser: false,
  };
  const app = await (factory?.(root, adapter, nestOptions) ??
    NestFactory.create<NestExpressApplication>(root, adapter, nestOptions));
  app.disable('x-powered-by');
  app.get(Connections).watch(app.getHttpServer());
  app.get(LibraryRoutes).mountFirst();
  // Nest tries filters from the last, so each of the app's own goes before this one.
  app.get(ApplicationConfig).getGlobalFilters().unshift(new LogServerErrors(adapter));
  await startTracing(app.get(AppIdentity).name, settings);
  return app;
}

/** Closes an app. Its shutdown hooks get the signal's name, which Nest's types leave out. */
export function closeApp(
  app: { close(signal?: string): Promise<void> },
  signal?: string,
): Promise<void> {
  return app.close(signal);
}
