// What the job workloads share: a backlog, and the rule for stopping the clock.
import assert from 'node:assert/strict';
import type { Contestant } from '../harness/contestant.js';
import { type Database, type Lab, waitFor } from '../harness/lab.js';
import type { Plan } from '../work.js';

const UNFINISHED = {
  waybill: "waybill.job WHERE group_key LIKE 'healthy%'",
  'graphile-worker': 'graphile_worker._private_jobs',
  'pg-boss': "pgboss.job WHERE state <> 'completed'",
  bare: 'job',
};

export type Queue = keyof typeof UNFINISHED;

type Settings = { history?: string; [name: string]: unknown };

export const sized = (lab: Lab, jobs: number, groups: number): Plan => ({
  to: lab.scaled(jobs),
  groups: groups === 1 ? 1 : lab.scaled(groups),
});

export const launch = (lab: Lab, queue: Queue, database: Database, settings: Settings = {}) =>
  lab.launch(queue, settings, { DATABASE_URL: database.url, HISTORY_RETENTION: settings.history });

/** A database in which another process has enqueued the plans, and then run `sql`. */
export function backlog(
  lab: Lab,
  queue: Queue,
  plans: Plan[],
  sql = '',
  { history }: Settings = {},
) {
  return lab.copyOf(JSON.stringify([queue, plans, sql, history]), async (database) => {
    const loader = await launch(lab, queue, database, { history });
    for (const plan of plans) await loader.call('add', plan);
    await loader.kill();
    await database.query(sql);
  });
}

/** The time by which `total` jobs were handled, and Postgres had recorded the end of them all. */
export async function finish(queue: Queue, db: Database, workers: Contestant[], total: number) {
  const handled = async () =>
    (await Promise.all(workers.map((worker) => worker.count()))).reduce((a, b) => a + b);
  await waitFor('the handlers', async () => (await handled()) >= total);
  let askedAt = 0;
  await waitFor('the last commit', async () => {
    // An answer is as of the question, so it does not matter how long a table takes to search.
    askedAt = performance.now();
    return !(await db.value(`SELECT EXISTS (SELECT FROM ${UNFINISHED[queue]})`));
  });
  assert.equal(await handled(), total, 'Jobs handled');
  return askedAt;
}

export const perSecond = (count: number, from: number, to: number) => (1000 * count) / (to - from);

/** Jobs a second, from telling a booted process to start until it has finished the backlog. */
export async function drainRate(
  lab: Lab,
  queue: Queue,
  db: Database,
  total: number,
  settings = {},
) {
  const worker = await launch(lab, queue, db, settings);
  const startedAt = await worker.start();
  return perSecond(total, startedAt, await finish(queue, db, [worker], total));
}

/** As in `pg-boss, batch 1000`. */
export const nameOf = (name: string, settings: object) =>
  [name, ...Object.entries(settings).map((entry) => entry.join(' '))].join(', ');
