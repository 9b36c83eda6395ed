// Each job updates a row, in the transaction that ends the job.
import assert from 'node:assert/strict';
import type { Entrant, Row } from '../harness/race.js';
import { createRows, ROWS_UPDATED_ONCE } from '../work.js';
import { backlog, drainRate, nameOf, type Queue, sized } from './queues.js';

const entrant = (name: string, queue: Queue, settings: object): Entrant => ({
  name: nameOf(name, settings),
  peer: queue !== 'waybill',
  async run(lab) {
    const plan = sized(lab, 20_000, 1000);
    const database = await backlog(lab, queue, [plan], createRows(plan.to));
    const rate = await drainRate(lab, queue, database, plan.to, { ...settings, plan });
    assert.equal(await database.value(ROWS_UPDATED_ONCE), plan.to, 'Rows updated once');
    return rate;
  },
});

const baseline = [10, 20].map((concurrency) => entrant('TypeORM', 'bare', { concurrency }));

export const transactions: Row[] = [
  {
    name: 'job-transaction',
    unit: 'jobs/s',
    target: 1,
    waybill: entrant('waybill', 'waybill', { handler: 'update' }),
    baseline,
  },
  {
    name: 'batch-transaction',
    unit: 'jobs/s',
    target: 10,
    waybill: entrant('waybill', 'waybill', { handler: 'updateBatch' }),
    baseline,
  },
];
