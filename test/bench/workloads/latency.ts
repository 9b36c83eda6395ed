// One job at a time for an idle worker: from the commit's reply to the start of the handler.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Contestant } from '../harness/contestant.js';
import { waitFor } from '../harness/lab.js';
import { type Entrant, median, type Row } from '../harness/race.js';
import { backlog, finish, launch, nameOf, type Queue } from './queues.js';

const WARM_UP = 20;

const entrant = (queue: Queue, settings = {}): Entrant => ({
  name: nameOf(queue, settings),
  peer: queue !== 'waybill',
  async run(lab) {
    const database = await backlog(lab, queue, []);
    const worker = await launch(lab, queue, database, { ...settings, timeStarts: true });
    const other = await launch(lab, queue, database);
    await worker.start();

    let sent = 0;
    const measure = async (sender: Contestant) => {
      const committedAt = await sender.call('add', { from: sent, to: ++sent, groups: 1000 });
      // Out of the way meanwhile, and unevenly, so as not to fall in step with a poll.
      await sleep(10 + (sent % 7));
      await waitFor('a job', async () => (await worker.count()) === sent);
      return (await worker.call('progress')).lastStartedAt - committedAt;
    };
    const delays = { own: [] as number[], other: [] as number[] };
    for (let pair = 0; pair < WARM_UP + lab.scaled(80, 5); pair++) {
      delays.own.push(await measure(worker));
      delays.other.push(await measure(other));
    }
    await finish(queue, database, [worker], sent);
    return { own: median(delays.own.slice(WARM_UP)), other: median(delays.other.slice(WARM_UP)) };
  },
});

const waybill = entrant('waybill');
const peers = [
  entrant('graphile-worker', { localQueue: 500 }),
  entrant('graphile-worker', { poll: 2000 }),
  entrant('pg-boss', { batch: 1 }),
];

/** `figure` says which process enqueues: the worker's own, or another. */
const row = (name: string, figure: string): Row => ({
  name,
  target: 1,
  unit: 'ms',
  waybill: { ...waybill, figure },
  baseline: peers.map((peer) => ({ ...peer, figure })),
});

export const latency: Row[] = [row('latency', 'own'), row('latency-remote', 'other')];
