// Once in the database: a message becomes one job, however often Kafka delivers it.
import { expect, test, vi } from 'vitest';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import {
  countRows,
  health,
  metric,
  outsider,
  range,
  recorder,
  SHORT_SESSION,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
const withId = (id: string, source = 'test') => ({ headers: { ce_id: id, ce_source: source } });

test('one fetch holding m1, m2, m1, m2 makes two jobs, m1 then m2', async () => {
  const topic = stepTopic();
  const { controller, of } = recorder(topic);
  const service = await testService({ controllers: [controller] });
  await startReady(service);

  const [m1, m2] = [step('a', 1, withId('m1')), step('a', 2, withId('m2'))];
  await kafka.send(topic.name, [m1, m2, m1, m2]);
  await expect.poll(() => of('a')).toContain(2);
  // A later fetch too, where the same id from another source is another message.
  await kafka.send(topic.name, [m1, step('a', 3, withId('m1', 'elsewhere'))]);

  await expect.poll(() => of('a')).toContain(3);
  expect(of('a')).toEqual([1, 2, 3]);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(6);
});

test('an instance that joins between the store and the offset commit causes no second job', async () => {
  const topic = stepTopic();
  const { controller, seen } = recorder(topic);
  const service = await testService({ controllers: [controller], env: SHORT_SESSION });
  const first = await startReady(service);

  // The first instance stores, and then stalls until the group has begun to rebalance.
  const inbox = first.app.get(Inbox);
  const store = inbox.store.bind(inbox);
  const groupId = `${service.name}-${topic.name}-consumer-group`;
  const groupState = async () =>
    (await kafka.admin((it) => it.describeGroups([groupId]))).groups[0].state;
  vi.spyOn(inbox, 'store').mockImplementationOnce(async (...args) => {
    await store(...args);
    await vi.waitUntil(async () => (await groupState()) === 'PreparingRebalance', 60_000);
    // So the store is repeated, and the offsets are committed in the middle of the rebalance.
    throw new Error('the reply was lost');
  });
  const batch = (n: number) => range(40).map((key) => step(`k${key}`, n));
  await kafka.send(topic.name, batch(0));
  await expect.poll(() => seen.length).toBeGreaterThan(0);
  const second = await startReady(service);

  await kafka.send(topic.name, batch(1));
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(80);
  await expect.poll(() => countRows(first, 'job')).toBe(0);
  expect(await countRows(first, 'inbox_key')).toBe(80);
  expect(
    await metric(first, 'waybill_messages_received_total', { outcome: 'duplicate' }),
  ).toBeGreaterThan(0);
  const stored = (it) => metric(it, 'waybill_messages_received_total', { outcome: 'stored' });
  expect(await stored(first)).toBeGreaterThan(0);
  expect(await stored(second)).toBeGreaterThan(0);
  expect(new Set(seen.map(({ key, n }) => `${key} ${n}`)).size).toBe(80);
  expect((await health(first)).status).toBe('ok');
});

test('messages with no id are not handled again when the offsets are rewound', async () => {
  const topic = stepTopic(1);
  const { controller, of } = recorder(topic);
  const service = await testService({ controllers: [controller] });
  const first = await startReady(service);
  await kafka.send(topic.name, [step('a', 1), step('a', 2)]);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(2);
  await expect.poll(() => countRows(first, 'job')).toBe(0);
  await first.stop();

  const groupId = `${service.name}-${topic.name}-consumer-group`;
  const rewind = () =>
    kafka.admin((it) => it.resetOffsets({ groupId, topic: topic.name, earliest: true }));
  await vi.waitFor(rewind, { timeout: 60_000, interval: 500 });
  await kafka.send(topic.name, [step('a', 3)]);
  const second = await service.start();

  await expect.poll(() => of('a')).toContain(3);
  expect(of('a')).toEqual([1, 2, 3]);
  expect(await metric(second, 'waybill_messages_received_total', { outcome: 'duplicate' })).toBe(2);
});

test('ids are forgotten after INBOX_RETENTION, which is where the promise ends', async () => {
  const topic = stepTopic();
  const { controller, of } = recorder(topic);
  const service = await testService({
    controllers: [controller],
    env: { INBOX_RETENTION: '300ms' },
  });
  const instance = await startReady(service);

  await kafka.send(topic.name, [step('a', 1, withId('m1'))]);
  await expect.poll(() => of('a')).toEqual([1]);
  await expect.poll(() => countRows(instance, 'inbox_key')).toBe(0);
  await kafka.send(topic.name, [step('a', 1, withId('m1'))]);
  await expect.poll(() => of('a')).toEqual([1, 1]);
});
