// A paused type starts no job on any instance, uses no attempts and keeps its place, until it is resumed.
import { Health, Metrics } from '@app/platform/app';
import { defineJob, defineRecurringJob } from '@app/platform/jobs';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Notifications } from '../../../libs/platform/src/database/notifications.js';
import { Pauses } from '../../../libs/platform/src/jobs/pauses.js';
import { ServiceStatus } from '../../../libs/platform/src/ops/live/service-status.js';
import {
  ALL,
  gate,
  groups,
  logged,
  on,
  operator,
  record,
  stepJob,
  testDatabase,
} from './support.js';

const [Mail, Other] = [stepJob({ attempts: 1 }, 'mail'), stepJob({}, 'other')];
const halves = [ALL.slice(0, 50), ALL.slice(50)];
const owning = (instance, count: number) => expect.poll(instance.origins).toHaveLength(count);

test('a pause holds on every instance and through a restart, and every instance is heard', async () => {
  const db = await testDatabase();
  const [began, finish] = [gate(), gate()];
  const mail = async (step, job) => {
    if (step.key === 'running') await (began.open(), finish.opened);
    await record(step, job);
  };
  const controllers = [on(Mail, mail), on(Other)];
  const one = await db.start({ controllers, origins: halves[0] });
  const two = await db.start({ controllers, origins: halves[1] });
  await Promise.all([owning(one, 50), owning(two, 50)]);
  await one.enqueue(
    Mail,
    [0, 1].map((n) => ({ key: 'running', n })),
  );
  await began.opened;

  const warnings = logged('warn');
  const first = await operator(one).pause('mail', 'ada');
  expect(first).toMatchObject({ changed: true, unconfirmed: [], pause: { caller: 'ada' } });
  expect(await operator(two).pause('mail', 'bob')).toEqual({ ...first, changed: false });
  finish.open();
  await one.enqueue(Mail, groups('held', 10));
  await one.enqueue(Other, [{ key: 'held0', n: 1 }, ...groups('free', 10)]);
  await db.drained(12);
  const sentence = `"mail" has been paused since ${first.pause.since}, by ada`;
  expect(warnings().filter((it) => it === sentence)).toHaveLength(2);
  const health = two.app.get(Health);
  expect(await health.report()).toMatchObject({ status: 'degraded', checks: { pauses: sentence } });
  expect(await two.app.get(Metrics).read('type_paused')).toEqual([
    { labels: { type: 'mail' }, value: 1 },
  ]);

  // The first instance reports what only the second has found, and then its silence.
  const status = () => one.app.get(ServiceStatus).read();
  health.register('jobs', { critical: false, check: () => '"other" has waited 11 s for a slot' });
  await expect.poll(status).toMatchObject({
    problems: expect.arrayContaining([expect.stringMatching(/^jobs: "other" .* \(on \S+\)$/)]),
    pauses: [first.pause],
    waits: { mail: { for: 'a pause', since: first.pause.since }, other: { for: 'a slot' } },
  });
  const starved = (type: string) => () =>
    `Calls of ${type} (2) wait for a connection. Connections are held by other (1)`;
  health.register('connections', { critical: false, check: starved('another') });
  expect((await status()).waits.other.for).toBe('a slot');
  health.register('connections', { critical: false, check: starved('other') });
  expect((await status()).waits.other.for).toBe('a connection');
  vi.spyOn(two.app.get(Notifications) as any, 'deliver').mockReturnValue(undefined);
  expect((await status()).problems).toContainEqual(expect.stringContaining('gave no answer'));

  // However long its first reading of the pauses takes, a new instance waits for it.
  await Promise.all([one.stop(), two.stop()]);
  const lock = await db.pool.connect();
  await lock.query('BEGIN; LOCK waybill.pause');
  const three = await db.start({ controllers });
  await owning(three, 100);
  await three.enqueue(Other, groups('later', 10));
  await lock.query('COMMIT').finally(() => lock.release());
  await db.drained(12);
  expect(await db.count('waybill.job WHERE attempts > 0')).toBe(0);
  expect([await db.applied('running'), await db.applied('held0')]).toEqual([[0], []]);

  expect(await operator(three).resume('mail', 'ada')).toMatchObject({ changed: true });
  expect(await operator(three).resume('mail', 'ada')).toMatchObject({ changed: false });
  await db.drained();
  expect([await db.applied('running'), await db.applied('held0')]).toEqual([
    [0, 1],
    [0, 1],
  ]);
  expect((await three.app.get(Health).report()).checks.pauses).toBe('ok');
});

test('a pause follows a rename, outlives its handler, and is found when its notification was lost', async () => {
  const db = await testDatabase();
  const Email = defineJob('email', {
    formerNames: ['mail'],
    schema: z.object({ key: z.string(), n: z.number() }),
    group: ({ key }) => key,
  });
  const Tick = defineRecurringJob('tick', { cron: '0 0 1 1 *' });
  const old = await db.start({ controllers: [on(Mail), on(Tick, () => {})] });
  for (const type of ['mail', 'tick']) await operator(old).pause(type, 'ada');
  await old.enqueue(Mail, { key: 'a', n: 0 });
  await old.enqueue(Tick, { tick: new Date() });

  const next = await db.start({ controllers: [on(Email), on(Other)], origins: [] });
  expect(await operator(next).pause('mail', 'ada')).toMatchObject({
    type: 'email',
    changed: false,
  });
  await expect(operator(next).pause('male', 'ada')).rejects.toThrow(
    'There is no job type "male". The types: email, other, tick.',
  );
  expect(await db.count('waybill.job')).toBe(2);
  expect(await operator(next).resume('tick', 'ada')).toMatchObject({ changed: true });
  await db.drained(1);

  // The old release knows the new name's pause by the former name in it.
  await operator(next).resume('email', 'ada');
  await db.drained();
  await operator(next).pause('email', 'ada');
  expect(old.app.get(Pauses).all()).toMatchObject([{ type: 'mail' }]);

  await old.enqueue(Mail, { key: 'a', n: 1 });
  await db.sql(`DELETE FROM waybill.pause`);
  await db.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE '%notifications%'`);
  await expect.poll(() => db.applied('a')).toEqual([0, 1]);
});
