// The peak resident memory of an instance that works at a large backlog.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { unique, waitFor } from '../harness/lab.js';
import type { Row } from '../harness/race.js';
import { chunksOf } from '../work.js';
import { backlog, launch, sized } from './queues.js';

export const MEMORY_LIMIT_MB = 300;

const row = (name: string, groups: number): Row => ({
  name,
  unit: 'MB',
  target: 1,
  once: true,
  baseline: MEMORY_LIMIT_MB,
  waybill: {
    name: 'waybill',
    async run(lab) {
      const plan = sized(lab, 1_000_000, groups);
      const database = await backlog(lab, 'waybill', [plan]);
      const worker = await launch(lab, 'waybill', database, { handler: 'wait', waitMs: 20 });
      const endAt = (await worker.start()) + lab.scaled(15_000, 3000);
      let peak = 0;
      while (performance.now() < endAt) {
        await sleep(100);
        peak = Math.max(peak, (await worker.call('usage')).megabytes);
      }
      assert((await worker.count()) > 0, 'No job ran');
      return peak;
    },
  },
});

/** Messages of 100 KB that zstd packs so well that one fetch brings them all. */
const compressed: Row = {
  name: 'memory-compressed',
  unit: 'MB',
  target: 1,
  once: true,
  baseline: 400,
  waybill: {
    name: 'waybill',
    async run(lab) {
      const [name, plan] = [unique(), { to: lab.scaled(4000), groups: 1000 }];
      const padding = '.'.repeat(100_000);
      await lab.topics.create([name], [{ name: 'compression.type', value: 'zstd' }]);
      for (const jobs of chunksOf(plan, 50)) {
        const messages = jobs.map((job) => {
          return { key: job.group, value: JSON.stringify({ ...job, padding }) };
        });
        await lab.topics.send(name, messages);
      }
      const env = { DATABASE_URL: (await lab.database()).url };
      const service = await lab.launch('waybill', { handler: 'consume', name, input: name }, env);
      await service.start();
      await waitFor('the handlers', async () => (await service.count()) >= plan.to, 100);
      return service.call('peakMegabytes');
    },
  },
};

export const memory = [
  row('memory-one-group', 1),
  row('memory-many-groups', 1_000_000),
  compressed,
];
