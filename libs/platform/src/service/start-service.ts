import type { INestApplication } from '@nestjs/common';
import { createApp, type AppModule } from '../app/create-app.js';
import { listen, runProcess, type RunningApp } from '../app/start-app.js';
import { Handlers } from '../jobs/handlers.js';
import { InboxTransport, type Lifecycle } from '../kafka/transport/inbox-transport.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import type { Variables } from '../settings/environment.js';
import { Workers } from './workers.js';

/** The whole `main.ts` of a service. */
export function startService(module: AppModule): Promise<void> {
  return runProcess(() => launchService(module, process.env));
}

/** Starts a service without tying it to the process, which can then hold several. */
export async function launchService(module: AppModule, variables: Variables): Promise<RunningApp> {
  const app = await createApp(module, variables);
  const workers = app.get(Workers);
  const close = async (): Promise<void> => {
    // Nest would destroy the modules first, under the handlers that still run.
    await workers.stop();
    await app.close();
  };
  try {
    await serve(app, workers);
  } catch (error) {
    await close();
    throw error;
  }
  return { app, close };
}

/** Starts the transport, which finds the handlers and starts `workers`, and then the HTTP server. */
export async function serve(app: INestApplication, workers: Lifecycle): Promise<void> {
  const strategy = new InboxTransport(app.get(Handlers), app.get(Inbox), workers);
  app.connectMicroservice({ strategy }, { inheritAppConfig: true });
  await app.init();
  await app.startAllMicroservices();
  await listen(app);
}
