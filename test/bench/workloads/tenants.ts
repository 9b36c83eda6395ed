// Turns among tenants, and a limit that instances share.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import type { Contestant } from '../harness/contestant.js';
import { type Database, type Lab, unique, waitFor } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { createRows, type Plan } from '../work.js';
import { finish, perSecond, sized } from './queues.js';

const MEMORY_MB = 400;
const LIMIT = 200;
const SMALL_JOBS = 300;
/** Of those, the ones that come while no instance runs: as many as in two seconds. */
const STORED_JOBS = 40;

const launch = (lab: Lab, database: Database, settings: object) =>
  lab.launch('tenants', { ...settings }, { DATABASE_URL: database.url });

const backlog = (lab: Lab, plan: Plan, fair: boolean, sql = '') =>
  lab.copyOf(JSON.stringify(['tenants', plan, fair]), async (database) => {
    const loader = await launch(lab, database, { fair });
    await loader.call('add', plan);
    await loader.kill();
    await database.query(sql);
  });

async function sendSmall(lab: Lab, worker: Contestant, from: number) {
  for (let id = from; id < SMALL_JOBS; id++) {
    await Promise.all([worker.call('sendSmall', id), sleep(lab.scaled(50))]);
  }
}

/** The 99th percentile of the times from a small job's enqueue, or the start if later, to its commit. */
async function slowWait(worker: Contestant) {
  let waits: number[] = [];
  const areDone = async () => (waits = await worker.call('waits')).length >= SMALL_JOBS;
  await waitFor("the small tenant's jobs", areDone, 100);
  return waits.toSorted((a, b) => a - b)[Math.ceil(0.99 * waits.length) - 1]!;
}

async function besideLargeTenant(lab: Lab) {
  const plan = sized(lab, 1_000_000, 100_000);
  const database = await backlog(lab, plan, true, createRows(plan.to));
  const settings = { fair: true, writes: true };
  const first = await launch(lab, database, settings);
  await first.start();
  await sendSmall(lab, first, 0);
  const wait = await slowWait(first);
  const before = await first.call('peakMegabytes');
  await first.kill();

  // Stored while no instance runs jobs, so that only the table can tell of them.
  const second = await launch(lab, database, settings);
  for (let id = 0; id < STORED_JOBS; id++) await second.call('sendSmall', id);
  const living = 'SELECT EXISTS (SELECT FROM waybill.instance WHERE expires_at > now())';
  await waitFor('the end of the leases', async () => !(await database.value(living)), 100);
  await second.start();
  await sendSmall(lab, second, STORED_JOBS);
  const restart = await slowWait(second);
  const left = await database.value('SELECT EXISTS (SELECT FROM waybill.job)');
  assert(left || lab.options.scale < 1, 'The large tenant ran out of jobs');
  return { wait, restart, megabytes: Math.max(before, await second.call('peakMegabytes')) };
}

const alone = (name: string, fair: boolean): Entrant => ({
  name,
  figure: 'rate',
  async run(lab) {
    const plan = sized(lab, 200_000, 50_000);
    const database = await backlog(lab, plan, fair);
    const worker = await launch(lab, database, { fair });
    const startedAt = await worker.start();
    const rate = perSecond(
      plan.to,
      startedAt,
      await finish('waybill', database, [worker], plan.to),
    );
    return { rate, megabytes: await worker.call('peakMegabytes') };
  },
});

async function onOneOfThree(lab: Lab) {
  const database = await backlog(lab, { to: 0, groups: 1 }, false);
  const settings = { name: unique(), perSecond: LIMIT };
  const workers = await Promise.all([0, 1, 2].map(() => launch(lab, database, settings)));
  await Promise.all(workers.map((worker) => worker.start()));
  let owned: number[][] = [];
  const areShared = async () => {
    owned = await Promise.all(workers.map((worker) => worker.call('origins')));
    return owned.flat().length === 100 && owned.every((it) => it.length >= 30);
  };
  await waitFor('even shares of the origins', areShared, 100);

  const groups = Array.from({ length: 100 }, (_, n) => `healthy-${n}`)
    .filter((group) => owned[0]!.includes(groupRef('default', group).origin))
    .slice(0, 4);
  const jobs = Array.from({ length: lab.scaled(15, 3) * LIMIT }, (_, id) => {
    return { id, group: groups[id % 4], place: Math.floor(id / 4), padding: '' };
  });
  await workers[1]!.call('enqueue', jobs);
  await finish('waybill', database, workers, jobs.length);

  const starts: number[] = await workers[0]!.call('starts');
  assert.equal(starts.length, jobs.length, 'Jobs on the first instance');
  const within = (from: number) => starts.filter((it) => it >= from && it < from + 1000).length;
  return {
    rate: perSecond(starts.length - 1, starts[0]!, starts.at(-1)!),
    busiest: Math.max(...starts.map(within)),
    megabytes: await workers[0]!.call('peakMegabytes'),
  };
}

const against = (name: string, unit: string, waybill: Entrant, limit: number, target = 1): Row => ({
  name,
  unit,
  waybill,
  baseline: limit,
  target,
});
const figure = (run: Entrant['run'], name: string) => ({ name: 'waybill', run, figure: name });
const fair = alone('waybill', true);

export const tenants: Row[] = [
  against('small-tenant', 'ms', figure(besideLargeTenant, 'wait'), 1000),
  against('small-tenant-restart', 'ms', figure(besideLargeTenant, 'restart'), 1000),
  against('small-tenant-memory', 'MB', figure(besideLargeTenant, 'megabytes'), MEMORY_MB),
  {
    name: 'one-tenant',
    unit: 'jobs/s',
    brief: true,
    target: 0.9,
    waybill: fair,
    baseline: [alone('waybill without fairBy', false)],
  },
  against('one-tenant-memory', 'MB', figure(fair.run, 'megabytes'), MEMORY_MB),
];

export const limit: Row[] = [
  against('limit', 'jobs/s', figure(onOneOfThree, 'rate'), LIMIT, 0.95),
  against('limit-busiest-second', 'jobs', figure(onOneOfThree, 'busiest'), LIMIT),
  against('limit-memory', 'MB', figure(onOneOfThree, 'megabytes'), MEMORY_MB),
];
