// One instance owns an origin at a time. It finishes or aborts what runs before it lets go, and
// the origins that stay with it never pause.
import { expect, test, vi } from 'vitest';
import { Sweeper } from '../../../libs/platform/src/jobs/executor/sweeper.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { ALL, gate, hang, on, record, stepJob, steps, testDatabase } from './support.js';

const Step = stepJob({ attempts: 1, timeout: '1h' });
const moving = groupRef('default', 'moves').origin;
const staying = ALL.filter((origin) => origin !== moving);

test('an origin moves once its running job has finished, while the others go on', async () => {
  const db = await testDatabase();
  const [running, finish] = [gate(), gate()];
  const calls = [];
  const handler = (name) =>
    on(Step, async (step, job) => {
      if (step.key !== 'moves') return record(step, job);
      calls.push(`${name} ${step.n}`);
      running.open();
      await finish.opened;
      await record(step, job);
    });
  const old = await db.start({
    controllers: [handler('old')],
    env: { JOB_HANDOVER_TIMEOUT: '1m' },
  });
  await old.enqueue(Step, steps('moves', 2));
  await running.opened;

  old.assign(staying);
  const next = await db.start({ controllers: [handler('next')], origins: [moving] });
  await expect.poll(old.origins).not.toContain(moving);
  await next.enqueue(Step, steps('stays', 2));
  await expect.poll(() => db.applied('stays')).toEqual([0, 1]);
  expect(next.origins()).toEqual([]);
  finish.open();

  await expect.poll(() => db.applied('moves')).toEqual([0, 1]);
  expect(calls).toEqual(['old 0', 'next 1']);
});

test.for([
  ['while it owns the origin', false],
  ['in the middle of a handover', true],
] as const)(
  'an instance that stops %s aborts a slow job, at no attempt',
  async ([, handingOver]) => {
    const db = await testDatabase();
    let signal: AbortSignal;
    const old = await db.start({
      controllers: [on(Step, (step, job) => (({ signal } = job), hang()))],
    });
    await old.enqueue(Step, steps('moves', 2));
    await expect.poll(() => signal).toBeDefined();
    const next = await db.start({ controllers: [on(Step)], origins: [moving] });
    if (handingOver) {
      old.assign(staying);
      await expect.poll(old.origins).not.toContain(moving);
    }

    await old.stop();

    expect(signal.aborted).toBe(true);
    await expect.poll(() => db.applied('moves')).toEqual([0, 1]);
    // What nobody is assigned is adopted.
    await expect.poll(next.origins).toHaveLength(100);
  },
);

test("an owner hears of its own and of another instance's jobs without a sweep", async (context) => {
  const sweep = vi.spyOn(Sweeper.prototype as never, 'step').mockResolvedValue(60_000 as never);
  context.onTestFinished(() => sweep.mockRestore());
  const db = await testDatabase();
  const owner = await db.start({ controllers: [on(Step)] });
  await expect.poll(owner.origins).toHaveLength(100);
  const other = await db.start({ controllers: [on(Step)], origins: [] });
  const listening = `pg_stat_activity WHERE datname = current_database()
    AND application_name = 'waybill notifications' AND query = 'SELECT 1'`;
  await expect.poll(() => db.count(listening)).toBe(2);

  await owner.enqueue(Step, steps('own', 1));
  await other.enqueue(Step, steps('remote', 1));

  await expect.poll(() => db.count('applied')).toBe(2);
});
