// A backlog of jobs that do nothing, so that only the queue's own cost is left.
import assert from 'node:assert/strict';
import type { Lab } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { backlog, drainRate, nameOf, type Queue, sized } from './queues.js';

const unit = 'jobs/s';
/** graphile-worker, the faster peer, keeps none either. */
const withoutHistory = { history: 'off' };

const draining =
  (jobs: number, groups: number) =>
  (queue: Queue, settings = {}): Entrant => ({
    name: nameOf(queue, settings),
    peer: queue !== 'waybill',
    async run(lab) {
      const plan = sized(lab, jobs, groups);
      return drainRate(
        lab,
        queue,
        await backlog(lab, queue, [plan], '', settings),
        plan.to,
        settings,
      );
    },
  });

async function besideStuckGroup(lab: Lab) {
  const plan = sized(lab, 50_000, 1000);
  const stuck = { to: lab.scaled(100_000), groups: 1, faults: 'all' as const };
  const database = await backlog(lab, 'waybill', [stuck, plan], '', withoutHistory);
  const rate = await drainRate(lab, 'waybill', database, plan.to, withoutHistory);
  const left = await database.query(
    'SELECT count(*)::integer AS waiting, count(error)::integer AS failed FROM waybill.job',
  );
  assert.deepEqual(left.rows, [{ waiting: stuck.to, failed: 1 }]);
  return rate;
}

const small = draining(50_000, 1000);
const large = draining(500_000, 10_000);
const hot = draining(5000, 1);
const waybill = small('waybill', withoutHistory);

export const drain: Row[] = [
  {
    name: 'drain',
    unit,
    brief: true,
    target: 2,
    waybill,
    baseline: [
      ...[500, 1000, 2000].map((localQueue) => small('graphile-worker', { localQueue })),
      small('pg-boss', { batch: 1000 }),
    ],
  },
  { name: 'drain-floor', unit, waybill, baseline: [{ ...small('bare'), name: 'batched SQL' }] },
  {
    name: 'stuck-group',
    unit,
    brief: true,
    target: 0.9,
    waybill: { name: 'waybill', run: besideStuckGroup },
    baseline: [{ ...waybill, name: 'waybill without it' }],
  },
];

export const drain10x: Row[] = [
  {
    name: 'drain-10x',
    unit,
    target: 3,
    waybill: large('waybill', withoutHistory),
    baseline: [large('graphile-worker', { localQueue: 2000 }), large('pg-boss', { batch: 5000 })],
  },
];

export const hotGroup: Row[] = [
  {
    name: 'hot-group',
    unit,
    target: 5,
    waybill: hot('waybill'),
    baseline: [
      hot('graphile-worker', { localQueue: 2 }),
      hot('graphile-worker', { concurrency: 24 }),
      hot('graphile-worker', { concurrency: 1, poll: 1 }),
      hot('pg-boss', { batch: 1 }),
    ],
  },
];
