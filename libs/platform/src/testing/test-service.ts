import { ModulesContainer } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { TestingModuleBuilder } from '@nestjs/testing';
import { createApp, type AppFactory, type AppModule } from '../app/create-app.js';
import { RouteAccessModule } from '../auth/route-access.module.js';
import { serve, type StartOptions } from '../service/start-service.js';
import type { Variables } from '../settings/environment.js';
import { JobRunner } from './job-runner.js';
import { withOwnGraphqlTypes } from './own-graphql-types.js';
import { revealCauses } from './reveal-causes.js';
import { standInForTransports } from './stand-in-transport.js';
import { TestClock } from './test-clock.js';
import { TestDatabases } from './test-databases.js';
import { TestTopics } from './test-topics.js';

// The broker's address is only there to pass validation. Nothing connects to it.
export const DEFAULTS = {
  PORT: '0',
  AUTH_MODE: 'open',
  LOG_LEVEL: 'silent',
  KAFKA_BROKERS: 'unused:0',
};

/** The options of `startService`, and two that only a test has. */
export interface TestAppOptions extends StartOptions {
  /** Settings. They are in `process.env` too until the app closes, where @nestjs/config looks. */
  env?: Variables;
  /**
   * Replaces providers, guards or modules, by Nest's own means.
   *
   * @example
   * override: (module) => module.overrideProvider(Bank).useValue({ charge: vi.fn() })
   */
  override?: (module: TestingModuleBuilder) => unknown;
}

/** A service that has been started for a test, and the kit's parts around it. */
export interface TestService {
  /** Its name among the services of a system. */
  name?: string;
  app: NestExpressApplication;
  url: string;
  env: Variables;
  databases: TestDatabases;
  clock: TestClock;
  runner: JobRunner;
  topics: TestTopics;
  /** Why its resolvers have failed. */
  causes: string[];
  close(): Promise<void>;
}

/** If it fails, it leaves no database and no setting behind. */
export async function startTestService(
  module: AppModule,
  { env = {}, override, ...options }: TestAppOptions,
  startedAt?: number,
): Promise<TestService> {
  const databases = await TestDatabases.for(module);
  const before = setProcessEnv(env);
  let started: NestExpressApplication | undefined;
  const close = async (): Promise<void> => {
    try {
      await started?.close();
    } finally {
      setProcessEnv(before);
      await databases.drop();
    }
  };
  const boot = async (): Promise<TestService> => {
    const variables = { ...DEFAULTS, DATABASE_URL: databases.first.url, ...env };
    const app = await createApp(module, variables, options, override && overriding(override));
    started = app;
    // As `attachService` does, which is how such an app starts.
    if (databases.isGuest) {
      app.get(RouteAccessModule).leaveToApp();
      standInForTransports(app);
    }
    const modules = app.get(ModulesContainer);
    databases.adopt(modules);
    const causes = revealCauses(app);
    const clock = await TestClock.install(app, startedAt);
    const noWorkers = { start: () => undefined, stop: () => Promise.resolve() };
    await withOwnGraphqlTypes(modules, () => serve(app, noWorkers, options));
    const [runner, topics] = [new JobRunner(app, clock), new TestTopics(app)];
    return { app, url: await app.getUrl(), env, databases, clock, runner, topics, causes, close };
  };
  try {
    return await databases.boot(boot);
  } catch (error) {
    await close();
    throw error;
  }
}

export function overriding(override: (module: TestingModuleBuilder) => unknown): AppFactory {
  return async (root, adapter, options) => {
    const { Test } = await import('@nestjs/testing');
    const builder = Test.createTestingModule({ imports: [root] });
    override(builder);
    return (await builder.compile()).createNestApplication<NestExpressApplication>(
      adapter,
      options,
    );
  };
}

/** Returns the values that it replaced. */
export function setProcessEnv(variables: Variables): Variables {
  const before = Object.keys(variables).map((name) => [name, process.env[name]] as const);
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return Object.fromEntries(before);
}
