import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import type { Job } from '../work.js';
import { compete, databaseUrl, record, settings } from './shared.js';

const { concurrency = 24, localQueue, poll = 20 } = settings;
const LONG_AGO = Date.parse('2020-01-01');

// By default it logs a line for each job.
const shared = { connectionString: databaseUrl, logger: new Logger(() => () => undefined) };
const utils = await makeWorkerUtils(shared);
await utils.migrate();

compete({
  enqueue: (jobs) =>
    utils.addJobs(
      jobs.map((job) => ({
        identifier: 'work',
        payload: job,
        queueName: job.group,
        // It orders a queue by this time, which would be the same for all jobs of one call.
        runAt: new Date(LONG_AGO + job.id),
      })),
    ),
  async start() {
    await run({
      ...shared,
      taskList: { work: (job) => record(job as Job) },
      preset: {
        worker: {
          concurrentJobs: concurrency,
          maxPoolSize: concurrency + 2,
          pollInterval: poll,
          localQueue: { size: localQueue ?? -1 },
          completeJobBatchDelay: 0,
          failJobBatchDelay: 0,
        },
      },
    });
  },
});
