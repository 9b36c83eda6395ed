// On a shared cluster a service touches only what is its own, under its own prefix.
import { defineExternalTopic, defineTopic } from '@app/platform/topic';
import { expect, test } from 'vitest';
import { originsOf } from '../../../libs/platform/src/kafka/origins-topic.js';
import { Topics } from '../../../libs/platform/src/kafka/topics.js';
import { unique } from '../../support/service.js';
import {
  health,
  metric,
  outsider,
  range,
  reconsume,
  recorder,
  SHORT_SESSION,
  startReady,
  Step,
  step,
  testService,
} from './support.js';

const kafka = outsider();
const contract = { schema: Step, key: (it) => it.key };

const partitionsOf = async (topic: string) =>
  (await kafka.admin((it) => it.fetchTopicOffsets(topic))).length;

const publish = ({ dataSource, outbox }, topic, key: string, n: number) =>
  dataSource.transaction((tx) => outbox.publish(tx, topic, { key, n }));

async function problems(instance) {
  await instance.app.get(Topics).look();
  return (await health(instance)).checks.topics;
}

test('two environments of one service keep apart, and Postgres never sees the prefix', async () => {
  const [name, topic] = [unique('billing'), defineTopic(unique('steps'), contract)];
  const environments = await Promise.all(
    [`${unique('staging')}.`, `${unique('live')}.`].map(async (prefix) => {
      const { controller, seen, jobs } = recorder(topic);
      const env = { ...SHORT_SESSION, KAFKA_PREFIX: prefix, KAFKA_PARTITIONS: '3' };
      const service = await testService({
        name,
        controllers: [controller],
        publishes: [topic],
        env,
      });
      return { prefix, seen, jobs, service, instance: await startReady(service) };
    }),
  );
  for (const { prefix, instance } of environments)
    for (const n of range(5)) await publish(instance, topic, prefix + n, n);

  for (const { prefix, seen, jobs, instance } of environments) {
    await expect
      .poll(() => seen.map(({ key }) => String(key)).sort())
      .toEqual(range(5).map((n) => prefix + n));
    expect(jobs[0].source).toMatchObject({ topic: topic.name, headers: { ce_type: topic.name } });
    await expect.poll(() => instance.origins().length).toBe(100);
    expect(await partitionsOf(prefix + topic.name)).toBe(3);
    expect(await partitionsOf(`${prefix}job-origins`)).toBe(3);
    const groupIds = [topic.name, 'job-origins'].map(
      (it) => `${prefix}${name}-${it}-consumer-group`,
    );
    const { groups } = await kafka.admin((it) => it.describeGroups(groupIds));
    expect(groups.map(({ members }) => members.length)).toEqual([1, 1]);
  }
  expect(await kafka.admin((it) => it.listTopics())).not.toContain(topic.name);

  const [{ prefix, instance, service }] = environments;
  const overview = async () => (await fetch(`${await instance.app.getUrl()}/ops/overview`)).json();
  await expect.poll(overview).toMatchObject({
    consumes: [{ topic: topic.name, kafkaName: prefix + topic.name, lag: 0 }],
  });
  for (const named of [topic.name, prefix + topic.name])
    expect(await reconsume(instance, { topic: named, from: 0 })).toMatchObject({ jobs: 5 });

  // Three partitions stand for all 100 origins, however many instances share them.
  const second = await startReady(service);
  const shares = () => [instance, second].map((it) => it.origins().length);
  await expect.poll(() => Math.min(...shares())).toBeGreaterThanOrEqual(33);
  await expect.poll(() => new Set([...instance.origins(), ...second.origins()]).size).toBe(100);
});

test.each([1, 4, 32, 100, 120])('%i partitions give each origin to one of them', (count) => {
  const shares = range(count).map((partition) => [...originsOf(new Set([partition]), count)]);
  expect(shares.flat().sort((a, b) => a - b)).toEqual(range(100));
  if (count >= 100) expect(shares.slice(0, 100)).toEqual(range(100).map((origin) => [origin]));
});

test("a contract's count, retention and compaction make the topic, and health reports a difference", async () => {
  const stated = { ...contract, partitions: 2, retention: '3d', compact: true } as const;
  const [made, found] = [defineTopic(unique('made'), stated), defineTopic(unique('found'), stated)];
  const older = defineTopic(unique('older'), contract);
  await kafka.createTopic(found.name, 2, {
    'retention.ms': '60000',
    'cleanup.policy': 'delete,compact',
  });
  await kafka.createTopic(older.name, 1);
  const service = await testService({
    publishes: [made, found, older],
    env: { KAFKA_PARTITIONS: '100' },
  });
  const instance = await service.start();

  await expect
    .poll(() => problems(instance))
    .toBe(`Topic "${found.name}" has retention.ms=60000, but its contract says 259200000`);
  expect(await partitionsOf(made.name)).toBe(2);

  const configEntries = [{ name: 'retention.ms', value: '259200000' }];
  await kafka.admin((it) =>
    it.alterConfigs({
      validateOnly: false,
      resources: [{ type: 2, name: found.name, configEntries }],
    }),
  );
  await expect
    .poll(() => problems(instance))
    .toBe(`Topic "${found.name}" has cleanup.policy=delete, but its contract says compact,delete`);
});

test('an external topic is never created or prefixed, and is picked up when it appears', async () => {
  const incoming = defineExternalTopic(unique('crm.in'), { schema: Step });
  const outgoing = defineExternalTopic(unique('crm.out'), contract);
  const { controller, of } = recorder(incoming);
  const env = { KAFKA_PREFIX: `${unique('staging')}.`, KAFKA_PARTITIONS: '1' };
  const service = await testService({ controllers: [controller], publishes: [outgoing], env });
  const instance = await service.start();
  await publish(instance, outgoing, 'early', 1);

  await expect.poll(() => instance.origins().length).toBe(100);
  for (const { name } of [incoming, outgoing]) {
    expect(await problems(instance)).toContain(`Topic "${name}" does not exist`);
    expect(await metric(instance, 'waybill_topic_problems', { topic: name })).toBe(1);
    expect((await kafka.admin((it) => it.listTopics())).join()).not.toContain(name);
  }

  await Promise.all([kafka.createTopic(incoming.name, 12), kafka.createTopic(outgoing.name, 2)]);
  await kafka.send(incoming.name, [step('a', 1)]);
  const received = await kafka.read(outgoing.name);
  await expect.poll(() => of('a')).toEqual([1]);
  await expect.poll(() => received.map(({ key }) => String(key))).toContain('early');

  const topicPartitions = [{ topic: outgoing.name, count: 3 }];
  await kafka.admin((it) => it.createPartitions({ topicPartitions }));
  await expect.poll(() => partitionsOf(outgoing.name)).toBe(3);
  await expect.poll(() => problems(instance)).toBe('ok');
  await expect.poll(() => health(instance)).toMatchObject({ status: 'ok' });
});

test('a development broker can be given an external topic, still with no prefix', async () => {
  const incoming = defineExternalTopic(unique('crm.in'), { schema: Step });
  const { controller, of } = recorder(incoming);
  const env = {
    KAFKA_PREFIX: `${unique('staging')}.`,
    KAFKA_PARTITIONS: '1',
    KAFKA_CREATE_EXTERNAL_TOPICS: 'true',
  };
  await startReady(await testService({ controllers: [controller], env }));

  await kafka.send(incoming.name, [step('a', 1)]);

  await expect.poll(() => of('a')).toEqual([1]);
});

test('one name cannot be both external and our own', async () => {
  const own = defineTopic(unique('steps'), contract);
  const { controller } = recorder(defineExternalTopic(own.name, contract));
  const service = await testService({ controllers: [controller], publishes: [own] });
  await expect(service.start()).rejects.toThrow(`Topic "${own.name}" is external in one place`);
});
