import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { AppLogger } from '../observability/logger.js';
import { startTracing, traceRequests } from '../observability/tracing.js';
import { checkSettings } from '../settings/check-settings.js';
import { Environment, type Variables } from '../settings/environment.js';
import { AppIdentity } from './app-identity.js';
import { AppSettings } from './app-settings.js';

export type AppModule = Type | DynamicModule;

@Module({})
class RootModule {}

/** The app's module, with `environment` as the source of its settings. */
async function withEnvironment(
  module: AppModule,
  environment: Environment,
): Promise<DynamicModule> {
  await checkSettings(module, environment);
  return {
    module: RootModule,
    global: true,
    imports: [module],
    providers: [{ provide: Environment, useValue: environment }],
    exports: [Environment],
  };
}

/** Builds an app from its module and settings. It is neither initialised nor listening yet. */
export async function createApp(
  module: AppModule,
  variables: Variables,
): Promise<NestExpressApplication> {
  const environment = new Environment(variables);
  const root = await withEnvironment(module, environment);
  const settings = new AppSettings(environment);
  const app = await NestFactory.create<NestExpressApplication>(root, {
    logger: new AppLogger(settings.LOG_LEVEL, settings.LOG_FORMAT),
    abortOnError: false,
    // Each route parses its own body, within its own limit.
    bodyParser: false,
  });
  app.disable('x-powered-by');
  if (settings.OTEL_EXPORTER_OTLP_ENDPOINT) {
    await startTracing(app.get(AppIdentity).name, settings.OTEL_EXPORTER_OTLP_ENDPOINT);
    app.use(traceRequests);
  }
  return app;
}
