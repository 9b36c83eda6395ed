// The peak resident memory of an instance that works slowly at a million waiting jobs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Row } from '../harness/race.js';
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

export const memory = [row('memory-one-group', 1), row('memory-many-groups', 1_000_000)];
