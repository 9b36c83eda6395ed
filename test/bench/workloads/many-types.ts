// Ten job types with backlogs, and a caller of the API beside them.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, waitFor } from '../harness/lab.js';
import { median, type Row } from '../harness/race.js';
import { createRows } from '../work.js';
import { perSecond } from './queues.js';

const TYPES = 10;
const MEMORY_LIMIT_MB = 400;

/** The times of reads, one after another with a pause between, for as long as `goesOn`. */
async function readTimes(port: number, goesOn: () => boolean | Promise<boolean>) {
  const times: number[] = [];
  do {
    await sleep(10 + (times.length % 7));
    const sentAt = performance.now();
    const answer = await (await fetch(`http://127.0.0.1:${port}/item`)).json();
    times.push(performance.now() - sentAt);
    assert.deepEqual(answer, [{ id: 0 }]);
  } while (await goesOn());
  return times;
}

function within(millis: number) {
  const endAt = performance.now() + millis;
  return () => performance.now() < endAt;
}

/** Works for 10 s at a backlog that is more than all types together would read ahead. */
const working = (types: number, noop: boolean) => async (lab: Lab) => {
  const plan = { to: lab.scaled(300_000), groups: TYPES * lab.scaled(1000) };
  const launch = (url: string) => lab.launch('many-types', { types, noop }, { DATABASE_URL: url });
  const database = await lab.copyOf(`${types} types`, async (template) => {
    const loader = await launch(template.url);
    await loader.call('add', plan);
    await loader.kill();
    await template.query(createRows(plan.to));
  });
  const service = await launch(database.url);
  const port = await service.call('port');
  // The first thousands of requests are slow, which would flatter the ratio.
  for (let n = lab.scaled(3000); n > 0; n--)
    await (await fetch(`http://127.0.0.1:${port}/item`)).text();
  const idle = await readTimes(port, within(lab.scaled(2000, 500)));

  await service.start();
  // Reads made while the leases are taken would be those of an idle service.
  await waitFor('the first job', () => service.count());
  const [before, startedAt] = [await service.count(), performance.now()];
  const hasTime = within(lab.scaled(10_000, 2000));
  const busy = await readTimes(port, async () => hasTime() && (await service.count()) < plan.to);
  const rate = perSecond((await service.count()) - before, startedAt, performance.now());
  const failures = await database.query('SELECT error FROM waybill.job WHERE error IS NOT NULL');
  assert.deepEqual(failures.rows, []);
  return {
    rate,
    idleMs: median(idle),
    busyMs: median(busy),
    slowestMs: Math.max(...busy),
    megabytes: await service.call('peakMegabytes'),
  };
};

function rowsOf(name: string, noop: boolean): Row[] {
  const ten = { name: 'waybill', run: working(TYPES, noop) };
  return [
    {
      name,
      unit: 'jobs/s',
      target: 0.9,
      waybill: { ...ten, figure: 'rate' },
      baseline: [{ name: 'one type', run: working(1, noop), figure: 'rate' }],
    },
    {
      name: `${name}-api`,
      unit: 'ms',
      target: 1 / 5,
      waybill: { ...ten, figure: 'busyMs' },
      baseline: [{ ...ten, name: 'the idle service', figure: 'idleMs' }],
    },
    {
      name: `${name}-memory`,
      unit: 'MB',
      target: 1,
      waybill: { ...ten, figure: 'megabytes' },
      baseline: MEMORY_LIMIT_MB,
    },
  ];
}

/** Each job writes and reads in its transaction. In `many-types-noop` it does nothing. */
export const manyTypes = [...rowsOf('many-types', false), ...rowsOf('many-types-noop', true)];
