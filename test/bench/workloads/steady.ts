// A service that enqueues no-op jobs for itself, as fast as it finishes them.
import assert from 'node:assert/strict';
import { type Database, type Lab, waitFor } from '../harness/lab.js';
import { type Entrant, median, type Row } from '../harness/race.js';
import { MEMORY_LIMIT_MB } from './memory.js';
import { backlog, finish, launch, perSecond } from './queues.js';

const GROUPS = 1000;
const PER_TRANSACTION = 1000;
const MOST_WAITING = 5000;

async function keepBusy(lab: Lab, database: Database, ms = lab.scaled(10_000, 1000)) {
  const worker = await launch(lab, 'waybill', database);
  const startedAt = await worker.start();
  const readings: { at: number; sent: number; megabytes: number }[] = [];
  let sent = 0;
  while (performance.now() < startedAt + ms) {
    await worker.call('add', { from: sent, to: (sent += PER_TRANSACTION), groups: GROUPS });
    await waitFor('the handlers', async () => sent - (await worker.count()) < MOST_WAITING);
    readings.push({ at: performance.now(), sent, ...(await worker.call('usage')) });
  }
  const rate = perSecond(sent, startedAt, await finish('waybill', database, [worker], sent));
  return { rate, readings, startedAt };
}

const undisturbed: Entrant = {
  name: 'waybill undisturbed',
  run: async (lab) => (await keepBusy(lab, await backlog(lab, 'waybill', []))).rate,
};

async function besideWaitingGroups(lab: Lab) {
  const groups = lab.scaled(100_000);
  const backOff = `UPDATE waybill.job
    SET attempts = 1, error = 'It failed', run_at = now() + interval '1 day'`;
  const database = await backlog(lab, 'waybill', [{ to: groups, groups, faults: 'all' }], backOff);
  const { rate } = await keepBusy(lab, database);
  const untouched = 'SELECT count(*)::integer FROM waybill.job WHERE attempts = 1';
  assert.equal(await database.value(untouched), groups, 'Groups still waiting');
  return rate;
}

async function besideLongTransaction(lab: Lab) {
  const database = await backlog(lab, 'waybill', []);
  const holder = await lab.connect(database.name);
  await holder.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM waybill.job');
  const { rate } = await keepBusy(lab, database);
  await holder.query('COMMIT');
  return rate;
}

export const steady: Row[] = [
  {
    name: 'waiting-groups',
    unit: 'jobs/s',
    target: 0.8,
    waybill: { name: 'waybill', run: besideWaitingGroups },
    baseline: [undisturbed],
  },
  {
    name: 'long-transaction',
    unit: 'jobs/s',
    waybill: { name: 'waybill', run: besideLongTransaction },
    baseline: [undisturbed],
  },
];

/** Compares the last fifth of a long run with the second. The first is for warming up. */
async function soakRun(lab: Lab) {
  const ms = (lab.options.soakMinutes ?? 10) * 60_000;
  const { readings, startedAt } = await keepBusy(lab, await backlog(lab, 'waybill', []), ms);
  const [early, late] = [1, 4].map((fifth) => {
    const part = readings.filter(({ at }) => Math.floor((5 * (at - startedAt)) / ms) === fifth);
    assert(part.length > 1, 'The soak is too short to compare its parts');
    const [first, last] = [part[0]!, part.at(-1)!];
    const rate = perSecond(last.sent - first.sent, first.at, last.at);
    return { rate, memory: median(part.map(({ megabytes }) => megabytes)) };
  });
  return {
    peak: readings.reduce((peak, { megabytes }) => Math.max(peak, megabytes), 0),
    earlyMemory: early!.memory,
    lateMemory: late!.memory,
    earlyRate: early!.rate,
    lateRate: late!.rate,
  };
}

const soaked = (figure: string, name = 'waybill') => ({ name, run: soakRun, figure });

export const soak: Row[] = [
  { name: 'soak', unit: 'MB', target: 1, waybill: soaked('peak'), baseline: MEMORY_LIMIT_MB },
  {
    name: 'soak-growth',
    unit: 'MB',
    target: 0.9,
    waybill: soaked('lateMemory'),
    baseline: [soaked('earlyMemory', 'early in the soak')],
  },
  {
    name: 'soak-rate',
    unit: 'jobs/s',
    target: 0.9,
    waybill: soaked('lateRate'),
    baseline: [soaked('earlyRate', 'early in the soak')],
  },
].map((row) => ({ ...row, once: true }));
