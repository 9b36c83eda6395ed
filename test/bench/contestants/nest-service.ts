import { AppIdentity, createApp } from '@app/platform/app';
import type { Type } from '@nestjs/common';
import { Workers } from '../../../libs/platform/src/kafka/workers.js';
import { serve } from '../../../libs/platform/src/service/start-service.js';
import { settings } from './shared.js';

/** What `startService` does, except that jobs and consumers wait for `start`. */
export async function bootService(module: Type) {
  const app = await createApp(module, process.env);
  // The name decides the consumer groups, which no two runs may share.
  Object.assign(app.get(AppIdentity), { name: settings.name });
  const workers = app.get(Workers);
  await serve(app, { start: () => undefined, stop: () => workers.stop() });
  return { app, start: () => workers.start() };
}
