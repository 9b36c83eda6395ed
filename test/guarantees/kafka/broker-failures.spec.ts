// Nothing lost: every outbox row that was deleted can be read from Kafka, whichever broker died.
// Isolated: a partition that died with its broker holds up its own keys, and nothing else.
// Starting brokers is slow, so the tests of a damaged log, a truncated log and the console use these too.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { describeCluster } from '../../../libs/platform/src/kafka/admin/describe-cluster.js';
import { Lag } from '../../../libs/platform/src/kafka/admin/lag.js';
import { sendRaw } from '../../../libs/platform/src/kafka/client/send-raw.js';
import { partitionOf } from '../../../libs/platform/src/util/partition.js';
import { freeKafkaNodes, KafkaCluster } from '../../../libs/cli/src/stack/kafka-cluster.js';
import { testConsole } from './console-without-a-broker.js';
import { testDamagedLog } from './damaged-log.js';
import {
  countRows,
  firstOccurrences,
  health,
  metric,
  outsider,
  range,
  reconsume,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';
import { prepareUncleanElection, testUncleanElection } from './unclean-election.js';

let directory: string;
let cluster: KafkaCluster;
// Each has its partition 0 on the second broker alone.
const [output, input, theirs] = range(3).map(() => stepTopic(3));

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-brokers-'));
  cluster = new KafkaCluster({ directory, nodes: await freeKafkaNodes(3) });
  await cluster.start();
  const replicaAssignment = [2, 1, 3].map((node, partition) => ({ partition, replicas: [node] }));
  const topics = [output, input, theirs].map(({ name }) => ({ topic: name, replicaAssignment }));
  await outsider(cluster.address).admin((it) => it.createTopics({ topics, waitForLeaders: false }));
  await prepareUncleanElection(cluster);
});

afterAll(async () => {
  await cluster.stop();
  await rm(directory, { recursive: true });
});

testDamagedLog(() => ({ cluster, directory }));

test(
  'one of three brokers is killed during a publish to 100 partitions',
  { timeout: 240_000 },
  async () => {
    const kafka = outsider(cluster.address);
    const topic = stepTopic(100);
    const service = await testService({
      publishes: [topic],
      env: { KAFKA_BROKERS: cluster.address },
    });
    const instance = await startReady(service);
    const { topics } = await kafka.admin((it) => it.fetchTopicMetadata({ topics: [topic.name] }));
    expect(topics[0].partitions.map(({ replicas }) => replicas.length)).toEqual(
      range(100).map(() => 3),
    );
    const resources = [{ type: 2, name: topic.name, configNames: ['min.insync.replicas'] }];
    const config = await kafka.admin((it) =>
      it.describeConfigs({ resources, includeSynonyms: false }),
    );
    expect(config.resources[0].configEntries).toMatchObject([
      { configValue: '2', configSource: 1 },
    ]);

    const keys = range(500).map((key) => `k${key}`);
    const publish = (n: number) =>
      instance.dataSource.transaction(async (tx) => {
        for (const key of keys) await instance.outbox.publish(tx, topic, { key, n });
      });
    await publish(0);
    await expect
      .poll(() => metric(instance, 'waybill_messages_published_total'))
      .toBeGreaterThan(0);
    for (const n of range(20).slice(1)) {
      await publish(n);
      if (n === 10) await cluster.brokers[1].kill();
    }
    await expect.poll(() => countRows(instance, 'job'), { timeout: 120_000 }).toBe(0);

    const messages = await kafka.read(topic.name);
    await expect
      .poll(() => new Set(messages.map(({ value }) => String(value))).size, { interval: 250 })
      .toBe(10_000);
    for (const key of keys) expect(firstOccurrences(messages, key)).toEqual(range(20));
  },
);

describe('while the second broker is down', () => {
  const keys = range(30).map((key) => `k${key}`);
  const stuck = keys.filter((key) => partitionOf(key, 3) === 0);
  const free = keys.filter((key) => !stuck.includes(key));
  const env = () => ({ KAFKA_BROKERS: cluster.brokers[0].address });
  const report = async ({ name }) => (await describeCluster(env(), [name])).topics[0];

  beforeAll(async () => {
    await cluster.brokers[1].kill();
    const leaderless = async () =>
      expect(await report(theirs)).toMatchObject({ underReplicated: 1 });
    await vi.waitFor(leaderless, { timeout: 60_000, interval: 250 });
  });

  test("a service that knows one address gets 3 replicas, and another team's topic is no bother", async () => {
    const topic = stepTopic();
    const { controller, of } = recorder(topic);
    const service = await testService({
      controllers: [controller],
      publishes: [topic],
      env: env(),
    });
    const instance = await startReady(service);
    expect(await report(topic)).toMatchObject({ replicas: 3, minInSync: 2 });

    await instance.dataSource.transaction((tx) =>
      instance.outbox.publish(tx, topic, { key: 'a', n: 1 }),
    );
    await expect.poll(() => of('a')).toEqual([1]);
    await expect.poll(async () => (await instance.app.get(Lag).read()).get(topic.name)).toBe(0);
    expect(await reconsume(instance, { topic: topic.name, from: 0 })).toMatchObject({
      jobs: 1,
      done: true,
    });
  });

  test('lag counts the partitions that have a leader, and a reconsume names the one that has none', async () => {
    const service = await testService({ controllers: [recorder(input).controller], env: env() });
    const instance = await service.start({ INBOX_PAUSED: 'true' });
    await sendRaw(
      env(),
      input.name,
      free.map((key) => step(key, 1)),
    );

    await expect
      .poll(async () => (await instance.app.get(Lag).read()).get(input.name))
      .toBe(free.length);
    expect((await reconsume(instance, { topic: input.name, from: 0 })).message).toContain(
      `Partition 0 of "${input.name}" has no leader`,
    );
  });

  testConsole(() => cluster, input);

  test('a partition with no leader holds up its own keys, and no other message is repeated', async () => {
    const { controller, seen, of } = recorder(output);
    const service = await testService({
      controllers: [controller],
      publishes: [output],
      env: env(),
    });
    const instance = await service.start();
    const publish = (steps: number[]) =>
      instance.dataSource.transaction(async (tx) => {
        for (const n of steps) {
          for (const key of keys) await instance.outbox.publish(tx, output, { key, n });
        }
      });
    const waiting = () =>
      instance.dataSource.query(`
        SELECT group_key AS key, count(*)::int AS jobs, max(attempts) AS attempts
        FROM waybill.job WHERE type LIKE 'publish:%' GROUP BY 1 ORDER BY 1`);
    const only = (jobs: number) => stuck.toSorted().map((key) => ({ key, jobs, attempts: 0 }));

    await publish([0, 1, 2]);
    await expect.poll(waiting).toEqual(only(3));
    await publish([3, 4]);
    await expect.poll(waiting).toEqual(only(5));
    await expect.poll(() => seen.length).toBe(free.length * 5);
    await expect
      .poll(async () => (await health(instance)).checks.topics)
      .toContain(`"${output.name}" has no leader for partition 0`);

    await cluster.brokers[1].start();
    await expect.poll(waiting).toEqual([]);
    for (const key of keys) await expect.poll(() => of(key)).toEqual(range(5));
    await expect
      .poll(async () => (await health(instance)).checks.topics)
      .toBe(`Topic "${output.name}" has too few replicas: 1, where it should have 3`);
    const messages = await outsider(cluster.address).read(output.name);
    await expect.poll(() => messages.length).toBeGreaterThanOrEqual(keys.length * 5);
    expect(messages).toHaveLength(keys.length * 5);
    for (const key of keys) expect(firstOccurrences(messages, key)).toEqual(range(5));

    // Until Kafka notices the death, the partition has a leader that does not answer.
    await cluster.brokers[1].kill();
    await publish([5]);
    await expect.poll(waiting).toEqual(only(1));
  });
});

testUncleanElection(() => cluster);
