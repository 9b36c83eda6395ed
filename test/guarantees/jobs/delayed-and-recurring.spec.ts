// A delayed job joins the tail of its group when it is due. A recurring job runs once for each tick.
import { defineRecurringJob } from '@app/platform/jobs';
import { expect, test } from 'vitest';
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
