// What operators do to a topic is shown by health, and costs the outbox no message and no key its order.
import { defineTopic } from '@app/platform/topic';
import { expect, test, vi } from 'vitest';
import { Lag } from '../../../libs/platform/src/kafka/admin/lag.js';
import { Topics } from '../../../libs/platform/src/kafka/topics.js';
import { partitionOf } from '../../../libs/platform/src/util/partition.js';
import { unique } from '../../support/service.js';
import {
  countRows,
  firstOccurrences,
  health,
  metric,
  outsider,
  range,
  recorder,
  startReady,
  step,
  Step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
const keys = range(20).map((key) => `k${key}`);

const publish = ({ dataSource, outbox }, topic, n: number) =>
  dataSource.transaction(async (tx) => {
    for (const key of keys) await outbox.publish(tx, topic, { key, n });
  });

const sent = (instance) => expect.poll(() => countRows(instance, 'job')).toBe(0);

/** What health says after the next look, which must be due well within a minute. */
async function lookAgain(instance) {
  expect(await instance.app.get(Topics).look()).toBeLessThanOrEqual(30_000);
  return (await health(instance)).checks.topics;
}

const remove = ({ name }) => kafka.admin((it) => it.deleteTopics({ topics: [name] }));

test('a deleted topic is shown, and its messages wait until it is made again', async () => {
  const topic = stepTopic();
  const instance = await startReady(await testService({ publishes: [topic] }));
  await publish(instance, topic, 0);
  await sent(instance);

  await remove(topic);
  await expect.poll(() => lookAgain(instance)).toContain(`"${topic.name}" was deleted. `);
  expect(await metric(instance, 'waybill_topic_problems', { topic: topic.name })).toBe(1);
  await publish(instance, topic, 1);
  await publish(instance, topic, 2);
  await expect
    .poll(() => instance.dataSource.query('SELECT DISTINCT error, attempts FROM waybill.job'))
    .toContainEqual({ error: `Cannot publish: Kafka has no topic "${topic.name}"`, attempts: 0 });

  await kafka.createTopic(topic.name, 2);
  expect(await lookAgain(instance)).toMatch(/deleted and made again.*has 2 partitions/);
  const messages = await kafka.read(topic.name);
  for (const key of keys) await expect.poll(() => firstOccurrences(messages, key)).toEqual([1, 2]);
});

test('a topic that is made again between two looks is shown, for ten minutes', async () => {
  const topic = stepTopic();
  const instance = await startReady(await testService({ publishes: [topic] }));

  await remove(topic);
  await kafka.createTopic(topic.name, 4);
  await expect
    .poll(() => lookAgain(instance))
    .toContain(`"${topic.name}" was deleted and made again`);

  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 601_000);
  expect(await lookAgain(instance)).toBe('ok');
  vi.restoreAllMocks();
});

test('with more partitions keys stay put, through a restart, until the contract agrees', async () => {
  const topic = stepTopic(2);
  const service = await testService({ publishes: [topic] });
  const first = await startReady(service);
  await publish(first, topic, 0);
  await sent(first);

  await kafka.admin((it) =>
    it.createPartitions({ topicPartitions: [{ topic: topic.name, count: 5 }] }),
  );
  await expect
    .poll(() => lookAgain(first))
    .toMatch(/went from 2 to 5 partitions.*has 5 partitions, but its contract says 2/);
  await publish(first, topic, 1);
  await first.stop();
  const second = await service.start();
  await publish(second, topic, 2);
  await sent(second);
  await second.stop();

  const agreed = defineTopic(topic.name, { schema: Step, key: (it) => it.key, partitions: 5 });
  const release = await testService({ name: service.name, publishes: [agreed] });
  const third = await startReady(release, { DATABASE_URL: service.databaseUrl });
  await publish(third, agreed, 3);

  const messages = await kafka.read(topic.name);
  await expect.poll(() => new Set(messages.map(({ value }) => String(value))).size).toBe(80);
  for (const { value, partition } of messages) {
    const { key, n } = JSON.parse(value);
    expect(partition, `${key} ${n}`).toBe(partitionOf(key, n < 3 ? 2 : 5));
  }
});

test('lag leaves out a transaction that is open, and is 0 once it has aborted', async () => {
  const topic = stepTopic(1);
  const { controller, of } = recorder(topic);
  const service = await testService({ controllers: [controller] });
  const instance = await startReady(service);
  const lag = async () => (await instance.app.get(Lag).read()).get(topic.name);

  await kafka.connected(async (client) => {
    const producer = client.producer({
      transactionalId: unique('producer'),
      retry: { retries: 50 },
    });
    await producer.connect();
    const transaction = await producer.transaction();
    await kafka.send(topic.name, [step('a', 1)]);
    await transaction.send({ topic: topic.name, messages: [step('a', 2)] });
    await expect.poll(lag).toBe(0);
    await transaction.abort();
  });

  // The message, the aborted one and the marker.
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(3);
  await expect.poll(lag).toBe(0);
  expect(of('a')).toEqual([1]);
});
