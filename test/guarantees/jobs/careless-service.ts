// A service for crash-guard.spec.ts. Its handler returns, and a promise of its own rejects later.
import { setTimeout } from 'node:timers/promises';
import { runProcess } from '../../../libs/platform/src/app/start-app.js';
import { on, startInstance, stepJob } from './instance.js';

const Step = stepJob();

const handler = on(Step, () => {
  void setTimeout(10).then(() => Promise.reject(new Error('Too late')));
});

await runProcess(async () => {
  const options = { controllers: [handler], env: { LOG_LEVEL: 'error' } };
  const { app, stop, enqueue } = await startInstance(process.env.DATABASE_URL, options);
  await enqueue(Step, { key: 'careless', n: 0 });
  return { app, close: stop };
});
