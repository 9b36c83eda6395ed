// One instance runs a group at a time. An origin moves at once, a running job stays behind to finish,
// and the origins that stay put never pause.
import { expect, test, vi } from 'vitest';
import { Sweeper } from '../../../libs/platform/src/jobs/executor/sweeper.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import {
  ALL,
  apply,
  gate,
  hang,
  on,
  range,
  record,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

const Step = stepJob({ attempts: 1, timeout: '1h' });
const originOf = (key: string) => groupRef('default', key).origin;
const moving = originOf('moves');
const staying = ALL.filter((origin) => origin !== moving);
const [beside, second] = range(1000)
  .map((n) => `beside ${n}`)
  .filter((key) => originOf(key) === moving);

/** An instance in the middle of the first step of `moves` and of `second`, and one that wants their origin. */
async function twoInstances(isolation?: string) {
  const db = await testDatabase();
  const finish = { moves: gate(), [second]: gate() };
  const calls = [];
  const signals = [];
  const handler = (name) =>
    on(Step, async (step, job) => {
      if (!finish[step.key]) return record(step, job);
      const wait = () => {
        if (step.key === 'moves') calls.push(`${name} ${step.n}`);
        signals.push(job.signal);
        return name === 'old' && finish[step.key].opened;
      };
      if (isolation) return job.transaction(isolation, (tx) => apply(tx, step).then(wait));
      await wait();
      await record(step, job);
    });
  const old = await db.start({ controllers: [handler('old')] });
  await old.enqueue(Step, [...steps('moves', 2), ...steps(second, 2)]);
  await expect.poll(() => signals).toHaveLength(2);
  const next = await db.start({ controllers: [handler('next')], origins: [moving] });
  return { db, old, next, finish, calls, signals };
}

test.for([
  ['a rebalance', undefined],
  ['a shutdown', undefined],
  ['a rebalance', 'REPEATABLE READ'],
])('at %s a running job finishes, and only its group waits (%s)', async ([event, isolation]) => {
  const { db, old, next, finish, calls } = await twoInstances(isolation);

  if (event === 'a shutdown') void old.stop(60_000);
  else old.assign(staying);
  await expect.poll(next.origins).toContain(moving);
  await next.enqueue(Step, [...steps(beside, 2), ...steps('stays', 2)]);
  await expect.poll(() => db.applied(beside)).toEqual([0, 1]);
  await expect.poll(() => db.applied('stays')).toEqual([0, 1]);
  finish[second].open();
  await expect.poll(() => db.applied(second)).toEqual([0, 1]);
  expect(calls).toEqual(['old 0']);
  finish.moves.open();

  await expect.poll(() => db.applied('moves')).toEqual([0, 1]);
  expect(calls).toEqual(['old 0', 'next 1']);
  await expect.poll(() => db.count('waybill.lease')).toBe(100);
});

test('a job that has stayed behind cannot commit once its instance counts as dead', async () => {
  const { db, old, next, finish, calls, signals } = await twoInstances();
  old.assign(staying);
  await expect.poll(next.origins).toContain(moving);

  await db.sql(`UPDATE waybill.lease SET owner = 'dead' WHERE groups IS NOT NULL`);

  await expect.poll(() => db.applied('moves')).toEqual([0, 1]);
  await expect.poll(() => signals[0].aborted).toBe(true);
  finish.moves.open();
  await old.stop();
  expect(calls).toEqual(['old 0', 'next 0', 'next 1']);
  expect(await db.applied('moves')).toEqual([0, 1]);
  expect(await db.count('waybill.lease WHERE probation_until > now()')).toBe(1);
});

test('an origin that comes back waits for the job that its instance still runs', async () => {
  const { db, old, next, finish, calls } = await twoInstances();
  old.assign(staying);
  await expect.poll(next.origins).toContain(moving);
  old.assign(ALL);
  next.assign([]);
  await expect.poll(old.origins).toContain(moving);
  finish.moves.open();

  await expect.poll(() => db.applied('moves')).toEqual([0, 1]);
  expect(calls).toEqual(['old 0', 'old 1']);
});

test.for([
  ['while it owns the origin', false],
  ['in the middle of a handover', true],
] as const)(
  'an instance that stops %s aborts a job that outlasts its time, at no attempt',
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
