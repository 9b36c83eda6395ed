// A handler that waits on I/O, so that slots are the limit and not the machine's cores.
import { unique, waitFor } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { backlog, finish, launch, perSecond } from './queues.js';

const entrant = (name: string, count: number): Entrant => ({
  name,
  async run(lab) {
    const database = await backlog(lab, 'waybill', []);
    const settings = { name: unique(), handler: 'wait', waitMs: 100 };
    const workers = await Promise.all(
      Array.from({ length: count }, () => launch(lab, 'waybill', database, settings)),
    );
    await Promise.all(workers.map((worker) => worker.start()));
    const shared = async () => {
      const owned: number[] = await Promise.all(workers.map((worker) => worker.call('origins')));
      return owned.reduce((a, b) => a + b) === 100 && Math.max(...owned) - Math.min(...owned) <= 1;
    };
    await waitFor('even shares of the origins', shared, 100);

    const plan = { to: lab.scaled(6000, 1000), groups: 1000 };
    const startedAt = performance.now();
    await workers[0]!.call('add', plan);
    return perSecond(plan.to, startedAt, await finish('waybill', database, workers, plan.to));
  },
});

export const replicas: Row[] = [
  {
    name: 'replicas',
    unit: 'jobs/s',
    waybill: entrant('three replicas', 3),
    baseline: [entrant('one replica', 1)],
  },
];
