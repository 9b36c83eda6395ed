import type { NestExpressApplication } from '@nestjs/platform-express';
import { closeApp, createApp, type AppModule } from '../app/create-app.js';
import { setUp, type AppOptions } from '../app/set-up.js';
import { listen, runProcess, type RunningApp } from '../app/start-app.js';
import type { Variables } from '../settings/environment.js';
import type { Lifecycle } from './workers.js';
import { type AttachOptions, WorkersModule } from './workers.module.js';

/** How a service starts. Give `createTestApp` the same, and tests run what production runs. */
export interface StartOptions extends AppOptions, AttachOptions {}

/**
 * The whole `main.ts` of a service.
 *
 * @example
 * await startService(AppModule, { rawBody: true, configure: (app) => app.use(helmet()) });
 */
export function startService(module: AppModule, options: StartOptions = {}): Promise<void> {
  return runProcess(() => launchService(module, process.env, options));
}

/** Starts a service without tying it to the process, which can then hold several. */
export async function launchService(
  module: AppModule,
  variables: Variables,
  options: StartOptions = {},
): Promise<RunningApp> {
  const app = await createApp(module, variables, options);
  const close = (signal?: string): Promise<void> => closeApp(app, signal);
  try {
    await serve(app, undefined, options);
  } catch (error) {
    await close();
    throw error;
  }
  return { app, close };
}

/** Attaches the service to an app of `createApp`, and listens. A test may bring its own `workers`. */
export async function serve(
  app: NestExpressApplication,
  workers?: Lifecycle,
  options: StartOptions = {},
): Promise<void> {
  app.get(WorkersModule).attach(app, options, workers);
  await setUp(app, options);
  await listen(app);
}
