import { PgBoss } from 'pg-boss';
import type { Job } from '../work.js';
import { compete, databaseUrl, record, settings } from './shared.js';

const QUEUE = 'work';

const boss = new PgBoss({
  connectionString: databaseUrl,
  useListenNotify: true,
  supervise: false,
  schedule: false,
});
boss.on('error', console.error);
await boss.start();
await boss.createQueue(QUEUE, { policy: 'key_strict_fifo', partition: true, notify: true });

// Jobs of one call are ordered by id, which would be random.
const ascendingId = ({ id }: Job) => `00000000-0000-4000-8000-${String(id).padStart(12, '0')}`;

compete({
  enqueue: (jobs) =>
    boss.insert(
      QUEUE,
      jobs.map((job) => ({ id: ascendingId(job), data: job, singletonKey: job.group })),
    ),
  async start() {
    const options = {
      batchSize: settings.batch,
      burstWhenBatchFull: true,
      perJobResults: true as const,
      pollingIntervalSeconds: 0.5,
      notifyPollingIntervalSeconds: 0.5,
    };
    const worker: string = await boss.work(QUEUE, options, async (jobs) => {
      // A batch holds one job of each group. After a short one, it would wait for the next poll.
      boss.notifyWorker(worker);
      return jobs.map(({ id, data }) => {
        record(data as Job);
        return { id, status: 'completed' as const };
      });
    });
  },
});
