// A service for crash-guard.spec.ts. The job of the group "fatal" kills its process.
import { setTimeout } from 'node:timers/promises';
import { on, record, startInstance, stepJob } from './instance.js';

// With one attempt, a neighbour that was blamed for a crash would be blocked.
const Step = stepJob({ attempts: 1 });

let fatalRuns = false;

const handler = on(Step, async (step, job) => {
  fatalRuns ||= step.key === 'fatal';
  // Long enough for the jobs that were read together to start, and so to die together.
  await setTimeout(100);
  if (fatalRuns) process.kill(process.pid, 'SIGKILL');
  await record(step, job);
});

await startInstance(process.env.DATABASE_URL, { controllers: [handler] });
