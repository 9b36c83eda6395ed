// Nothing lost: a topic that is deleted and made again is read from its start, and that is reported.
import { expect, test, vi } from 'vitest';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import {
  countRows,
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
/** As from a producer that stamps its own times: the old and the new topic share them. */
const timestamp = String(Date.now());

async function setUp(before?: () => unknown) {
  const topic = stepTopic(2);
  const { controller, of } = recorder(topic, before);
  const service = await testService({ controllers: [controller], env: SHORT_SESSION });
  const send = (key: string, count: number) =>
    kafka.send(
      topic.name,
      range(2).flatMap((partition) =>
        range(count).map((n) => step(`${key}${partition}`, n, { partition, timestamp })),
      ),
    );
  /** The new topic is longer than the old one was. */
  async function remake() {
    await kafka.admin((it) => it.deleteTopics({ topics: [topic.name] }));
    await kafka.createTopic(topic.name, 2);
    await send('new', 10);
  }
  async function expectAllRead(...instances) {
    await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(20);
    await expect.poll(() => countRows(instances[0], 'job')).toBe(0);
    expect([of('new0'), of('new1')]).toEqual([range(10), range(10)]);
    const total = async (name) =>
      (await Promise.all(instances.map((it) => metric(it, name)))).reduce((a, b) => a + b);
    expect(await total('waybill_topics_recreated_total')).toBe(1);
    expect(await total('waybill_offset_gaps_total')).toBe(0);
  }
  return { topic, service, of, send, remake, expectAllRead };
}

test('while two instances are busy, which then commit offsets of the old topic', async () => {
  const { service, of, send, remake, expectAllRead } = await setUp();
  const instances = [await startReady(service), await startReady(service)];
  let release;
  const released = new Promise((resolve) => (release = resolve));
  for (const { app } of instances) {
    const inbox = app.get(Inbox);
    const store = inbox.store.bind(inbox);
    vi.spyOn(inbox, 'store').mockImplementation((...args) =>
      store(...args).finally(() => released),
    );
  }
  await send('old', 3);
  await expect.poll(() => [...of('old0'), ...of('old1')]).toHaveLength(6);

  await remake();
  release();

  await expectAllRead(...instances);
});

test('while its consumer is paused at the storage limit', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { topic, service, of, send, remake, expectAllRead } = await setUp(() => released);
  const instance = await startReady(service, { INBOX_STORAGE_LIMIT: '6' });
  await send('old', 3);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(6);
  expect(await metric(instance, 'waybill_consumer_paused')).toBe(1);

  await remake();
  release();

  await expectAllRead(instance);
  expect([of('old0'), of('old1')]).toEqual([range(3), range(3)]);
});

test('while the service is stopped', async () => {
  const { topic, service, send, remake, expectAllRead } = await setUp();
  const first = await startReady(service);
  await send('old', 3);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(6);
  await first.stop();

  await remake();

  await expectAllRead(await service.start());
});
