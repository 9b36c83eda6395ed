import { AppIdentity, Health } from '@app/platform/app';
import { createApp } from '../../../libs/platform/src/app/create-app.js';
import type { Type } from '@nestjs/common';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { Workers } from '../../../libs/platform/src/service/workers.js';
import { serve } from '../../../libs/platform/src/service/start-service.js';
import { until } from '../../support/until.js';
import { settings } from './shared.js';

/** What `startService` does, except that consumers wait for `join`, and jobs for `start`. */
export async function bootService(module: Type) {
  const app = await createApp(module, process.env);
  // The id decides the consumer groups, which no two runs may share.
  Object.assign(app.get(AppIdentity), { name: settings.name, id: settings.name });
  const [workers, executor] = [app.get(Workers), app.get(Executor)];
  await serve(app, { start: () => undefined, stop: () => workers.stop() });

  const startExecutor = executor.start.bind(executor);
  let assigned: () => ReadonlySet<number>;
  executor.start = (given) => void (assigned = given);

  async function join() {
    await workers.start();
    const joined = async () => (await app.get(Health).report()).status === 'ok';
    if (!(await until(joined, 120_000, 50))) throw new Error('Could not join the consumer groups');
  }
  return { app, join, start: () => startExecutor(assigned) };
}
