import type { NestExpressApplication } from '@nestjs/platform-express';
import { closeApp, createApp, type AppModule } from '../app/create-app.js';
import { setUp, type AppOptions } from '../app/set-up.js';
import { listen, runProcess, type RunningApp } from '../app/start-app.js';
import { Handlers } from '../jobs/handlers.js';
import { InboxTransport, type Lifecycle } from '../kafka/transport/inbox-transport.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import { StepRoutes } from '../process/step-routes.js';
import type { Variables } from '../settings/environment.js';
import { Workers } from './workers.js';

/** How a service starts. Give `createTestApp` the same, and tests run what production runs. */
export interface StartOptions extends AppOptions {
  /**
   * Whether global guards, pipes, interceptors and filters apply to job and message handlers too.
   * Default false, as in Nest's hybrid apps: most are written for HTTP, and would fail every job.
   */
  inheritAppConfig?: boolean;
}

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
  const workers = app.get(Workers);
  const close = async (signal?: string): Promise<void> => {
    // Nest would destroy the modules first, under the handlers that still run.
    await workers.stop();
    await closeApp(app, signal);
  };
  try {
    await serve(app, workers, options);
  } catch (error) {
    await close();
    throw error;
  }
  return { app, close };
}

/** Starts the transport, which finds the handlers and starts `workers`, and then the HTTP server. */
export async function serve(
  app: NestExpressApplication,
  workers: Lifecycle,
  options: StartOptions = {},
): Promise<void> {
  const strategy = new InboxTransport(
    app.get(Handlers),
    app.get(Inbox),
    app.get(StepRoutes),
    workers,
  );
  const { inheritAppConfig } = options;
  await setUp(app, options);
  app.connectMicroservice({ strategy }, { inheritAppConfig, deferInitialization: true });
  await app.init();
  await app.startAllMicroservices();
  await listen(app);
}
