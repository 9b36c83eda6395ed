// Isolated: a backlog pauses its consumer, but a blocked group does not count as one.
import { PermanentError } from '@app/platform/jobs';
import { Operator } from '@app/platform/ops';
import { expect, test, vi } from 'vitest';
import { Backlog } from '../../../libs/platform/src/jobs/upkeep/backlog.js';
import {
  countRows,
  health,
  metric,
  outsider,
  range,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

const FAILED_JOBS = 'SELECT id FROM waybill.job WHERE error IS NOT NULL';
const kafka = outsider();
const paused = (instance, reason: string) =>
  metric(instance, 'waybill_consumer_paused', { reason });

test('a blocked group that keeps receiving stops no other, until the storage limit', async () => {
  const topic = stepTopic(1);
  const { controller, of } = recorder(topic, ({ key }) => {
    if (key === 'stuck') throw new PermanentError('no');
  });
  const env = { INBOX_BACKLOG_LIMIT: '50', INBOX_STORAGE_LIMIT: '1000' };
  const instance = await startReady(await testService({ controllers: [controller], env }));
  const flood = (count: number) =>
    kafka.send(
      topic.name,
      range(count).map((n) => step('stuck', n)),
    );

  for (const n of range(3)) {
    await flood(100);
    await kafka.send(topic.name, [step('healthy', n)]);
    await expect.poll(() => of('healthy')).toContain(n);
  }
  expect(await countRows(instance, 'job')).toBeGreaterThanOrEqual(300);

  await flood(800);
  await expect.poll(() => paused(instance, 'storage')).toBe(1);
  expect(await health(instance)).toMatchObject({
    status: 'degraded',
    checks: { [`consumer ${topic.name}`]: 'paused at INBOX_STORAGE_LIMIT' },
  });
});

test('past the backlog limit Kafka holds the rest, until the jobs have run', async () => {
  const topic = stepTopic(1);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { controller, of } = recorder(topic, () => released);
  const service = await testService({
    controllers: [controller],
    env: { INBOX_BACKLOG_LIMIT: '50' },
  });
  const instance = await startReady(service);

  await kafka.send(
    topic.name,
    range(60).map((n) => step('a', n)),
  );
  await expect.poll(() => paused(instance, 'backlog')).toBe(1);
  await kafka.send(topic.name, [step('a', 60)]);
  // The next count is a second or two away: time enough for a fetch, were it not paused.
  await expect.poll(() => metric(instance, 'waybill_job_oldest_seconds')).toBeGreaterThan(1.5);
  expect(await countRows(instance, 'job')).toBe(60);

  release();
  await expect.poll(() => of('a')).toEqual(range(61));
});

test('a long line that goes on after a retry is no backlog, so other keys keep flowing', async () => {
  const topic = stepTopic(1);
  let mended = false;
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { controller, of } = recorder(topic, async ({ key, n }) => {
    if (key !== 'stuck') return;
    if (!mended) throw new PermanentError('no');
    if (n > 0) await released;
  });
  const env = { INBOX_BACKLOG_LIMIT: '50' };
  const instance = await startReady(await testService({ controllers: [controller], env }));
  const backlog = instance.app.get(Backlog);
  await backlog.loop.stop();
  await kafka.send(
    topic.name,
    range(130).map((n) => step('stuck', n)),
  );
  const failed = async () => (await instance.dataSource.query(FAILED_JOBS))[0];
  const { id } = await vi.waitUntil(failed, 60_000);

  // No count has seen the group blocked.
  mended = true;
  await instance.app.get(Operator).retry({ id }, 'test');
  await expect.poll(failed).toBeUndefined();
  await backlog.step();
  await kafka.send(topic.name, [step('healthy', 0)]);

  await expect.poll(() => of('healthy')).toEqual([0]);
  expect(await metric(instance, 'waybill_jobs_runnable')).toBe(129);

  release();
  await expect.poll(() => countRows(instance, 'job')).toBe(0);
  await backlog.step();
  expect(await countRows(instance, 'held_group')).toBe(0);
});
