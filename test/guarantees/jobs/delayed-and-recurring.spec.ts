// A delayed job joins the tail of its group when it is due. A recurring job runs once for each tick.
import { defineRecurringJob } from '@app/platform/jobs';
import { describe, expect, test } from 'vitest';
import { RecurringJobs } from '../../../libs/platform/src/jobs/upkeep/recurring-jobs.js';
import { on, range, record, startService, stepJob, testDatabase } from './support.js';

const Step = stepJob();

test('a delayed job does not hold up its group, and outlives a restart', async () => {
  const db = await testDatabase();
  const first = await db.start({ controllers: [on(Step)] });

  await first.enqueue(Step, { key: 'a', n: 3 }, { delay: '2h' });
  await first.enqueue(Step, { key: 'a', n: 2 }, { delay: '1h' });
  await first.enqueue(Step, { key: 'a', n: 1 });
  await expect.poll(() => db.applied('a')).toEqual([1]);
  await first.stop();
  await db.sql(`UPDATE waybill.delayed_job SET due_at = due_at - interval '3 hours'`);
  await db.start({ controllers: [on(Step)] });

  await expect.poll(() => db.applied('a')).toEqual([1, 2, 3]);
  expect(await db.count('waybill.delayed_job')).toBe(0);
});

test('a delayed job runs no sooner than its delay, under the id that enqueue gave', async () => {
  const runs = [];
  const { enqueue } = await startService([
    on(Step, (step, job) => void runs.push({ id: job.id, at: Date.now() })),
  ]);

  const enqueuedAt = Date.now();
  const [id] = await enqueue(Step, { key: 'a', n: 0 }, { delay: '800ms' });

  await expect.poll(() => runs).toMatchObject([{ id }]);
  expect(runs[0].at - enqueuedAt).toBeGreaterThanOrEqual(800);
});

test('two instances run each tick once, and a failed tick does not stop the next', async () => {
  const Beat = defineRecurringJob('beat', { cron: '* * * * * *', policy: { attempts: 1 } });
  let calls = 0;
  const beat = on(Beat, ({ tick }, job) => {
    if (calls++ === 0) throw new Error('down');
    return record({ key: 'beat', n: Math.round(tick.getTime() / 1000) % 1e6 }, job);
  });
  const db = await testDatabase();
  await db.start({ controllers: [beat] });
  await db.start({ controllers: [beat], origins: [] });

  await expect.poll(() => db.count('applied')).toBeGreaterThanOrEqual(2);

  const ticks = await db.applied('beat');
  expect(new Set(ticks).size).toBe(ticks.length);
  expect(await db.dead()).toMatchObject([{ error: 'down' }]);
});

test('ticks that were missed become one, however many instances notice, and are in UTC', async () => {
  const Yearly = defineRecurringJob('yearly', { cron: '30 4 1 1 *' });
  const { db, app } = await startService([on(Yearly)], { origins: [] });
  await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}')`);
  await db.sql(`UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);
  await expect.poll(() => db.count('waybill.recurring_job')).toBe(1);
  await db.sql(`UPDATE waybill.recurring_job SET last_tick = '2020-06-01'`);

  await Promise.all(range(5).map(() => app.get(RecurringJobs).step()));

  expect(await db.sql('SELECT payload FROM waybill.job')).toEqual([
    { payload: '{"tick":"2021-01-01T04:30:00.000Z"}' },
  ]);
});

describe('a recurring job that changes between releases', () => {
  const HOUR = 3_600_000;
  const start = Math.floor(Date.now() / 60_000) * 60_000;
  const ago = (hours: number) => new Date(start - hours * HOUR);
  const daily = (hoursAgo: number, options = {}, name = 'report') => {
    const cron = `${ago(hoursAgo).getUTCMinutes()} ${ago(hoursAgo).getUTCHours()} * * *`;
    return defineRecurringJob(name, { cron, ...options });
  };

  /** Instances that take a step only when told to, and run nothing, so that the ticks stay. */
  async function deployment() {
    const db = await testDatabase();
    const boot = async (...jobs) => {
      const { app } = await db.start({ controllers: jobs.map((job) => on(job)), origins: [] });
      const recurring = app.get(RecurringJobs);
      await recurring.loop.stop();
      await recurring.step();
      return recurring;
    };
    await boot();
    await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}')`);
    await db.sql(`UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);
    return {
      db,
      boot,
      lastRan: (hours: number) =>
        db.sql(`UPDATE waybill.recurring_job SET last_tick = '${ago(hours).toISOString()}'`),
      ticks: async () =>
        (await db.sql('SELECT payload FROM waybill.job ORDER BY seq')).map(
          ({ payload }) => (start - Date.parse(JSON.parse(payload).tick)) / HOUR,
        ),
    };
  }

  test.for([
    ['a later hour runs tomorrow', daily(7), 8, []],
    ['an earlier hour runs tomorrow', daily(9), 8, []],
    ['another zone runs tomorrow', daily(8, { timeZone: 'Etc/GMT+1' }), 8, []],
    ['another name and hour runs tomorrow', daily(7, { formerNames: ['report'] }, 'new'), 8, []],
    ['a later hour first makes up for the tick that it missed', daily(7), 32, [8]],
  ] as const)('moved to %s', async ([, moved, lastRun, expected]) => {
    const { boot, lastRan, ticks } = await deployment();
    await boot(daily(8));
    await lastRan(lastRun);

    await (await boot(moved)).step();

    expect(await ticks()).toEqual(expected);
  });

  test('loses and repeats no tick while both schedules are running', async () => {
    const { boot, lastRan, ticks } = await deployment();
    const [old, moved] = [await boot(daily(8)), await boot(daily(7))];
    for (const instance of [old, moved, old]) await instance.step();
    expect(await ticks()).toEqual([]);

    // The old schedule is the stored one when the new one's time comes.
    for (const instance of [old, moved]) instance['runningSince'] = ago(7.5);
    await lastRan(7.5);
    for (const instance of [old, moved, old, moved]) await instance.step();

    expect(await ticks()).toEqual([7]);
  });

  test('makes up for a tick that was missed before schedules were recorded', async () => {
    const { db, boot, lastRan, ticks } = await deployment();
    await db.sql(`INSERT INTO waybill.recurring_job VALUES ('report', now())`);
    await lastRan(32);

    await boot(daily(8));

    expect(await ticks()).toEqual([8]);
  });

  test('owes nothing for the time in which it was removed', async () => {
    const { boot, lastRan, ticks } = await deployment();
    await boot(daily(8));
    await boot();
    await lastRan(1000);

    await boot(daily(8));

    expect(await ticks()).toEqual([]);
  });

  test('ticks once while it runs under two names, whichever comes first', async () => {
    const { boot, lastRan, ticks } = await deployment();
    const both = [await boot(daily(8)), await boot(daily(8, { formerNames: ['report'] }, 'new'))];

    for (const instances of [both, both.toReversed()]) {
      await lastRan(9);
      for (const instance of instances) await instance.step();
    }

    expect(await ticks()).toEqual([8, 8]);
  });
});
