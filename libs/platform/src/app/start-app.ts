import { Logger, type INestApplication } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { execution } from '../execution/execution.js';
import { stopTracing } from '../observability/tracing.js';
import { SettingsError } from '../settings/define-settings.js';
import { describeError } from '../util/errors.js';
import { settlesWithin } from '../util/promises.js';
import { AppIdentity } from './app-identity.js';
import { AppSettings } from './app-settings.js';
import { Connections } from './connections.js';
import { closeApp, createApp, type AppModule } from './create-app.js';
import { setUp, type AppOptions } from './set-up.js';

export interface RunningApp {
  app: INestApplication;
  close: (signal?: string) => Promise<void>;
}

const logger = new Logger('App');

/**
 * The whole `main.ts` of an app that has no database.
 *
 * @example
 * await startApp(AppModule);
 */
export function startApp(module: AppModule, options: AppOptions = {}): Promise<void> {
  return runProcess(async () => {
    const app = await createApp(module, process.env, options);
    await setUp(app, options);
    await listen(app);
    return { app, close: (signal) => closeApp(app, signal) };
  });
}

export async function listen(app: INestApplication): Promise<void> {
  const { HOST, PORT } = app.get(AppSettings);
  await app.listen(PORT, HOST);
  const { name, instanceId } = app.get(AppIdentity);
  logger.log(`${name} is listening on ${await app.getUrl()}`, { instanceId });
}

/** Ties an app to the process: a failed boot exits with 1, and a signal closes the app first. */
export async function runProcess(boot: () => Promise<RunningApp>): Promise<void> {
  process.on('uncaughtExceptionMonitor', nameTheJob);
  const running = await boot().catch((error: unknown) => {
    // Settings fail before there is a logger, and a stack would only bury the list.
    if (error instanceof SettingsError) console.error(error.message);
    else logger.fatal(error);
    return process.exit(1);
  });
  let stopping: Promise<never> | undefined;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => void (stopping ??= shutDown(running, signal)));
  }
}

/** Node ends the process next, with a stack that does not say whose promise or timer it was. */
function nameTheJob(error: unknown, origin: NodeJS.UncaughtExceptionOrigin): void {
  const jobType = execution.getStore()?.call?.jobs[0]?.type;
  if (!jobType) return;
  const what =
    origin === 'unhandledRejection' ? 'a promise that rejected' : 'a callback that threw';
  logger.fatal(`The handler of "${jobType}" left behind ${what}: ${describeError(error)}`);
}

async function shutDown({ app, close }: RunningApp, signal: string): Promise<never> {
  app.get(Health).register('process', { critical: true, check: () => 'shutting down' });
  const closed = app
    .get(Connections)
    .drain()
    .then(() => close(signal))
    .then(stopTracing)
    .catch((error: unknown) => {
      logger.error(error);
      process.exitCode = 1;
    });
  if (await settlesWithin(closed, app.get(AppSettings).SHUTDOWN_TIMEOUT)) return process.exit();
  logger.error('Still shutting down after SHUTDOWN_TIMEOUT; exiting');
  return process.exit(1);
}
