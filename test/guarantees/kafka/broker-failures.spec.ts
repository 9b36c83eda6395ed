// Nothing lost: every outbox row that was deleted can be read from Kafka, whichever broker died.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { freeKafkaNodes, KafkaCluster } from '../../../tools/stack/kafka-cluster.js';
import {
  countRows,
  firstOccurrences,
  metric,
  outsider,
  range,
  startReady,
  stepTopic,
  testService,
} from './support.js';

let directory: string;
let cluster: KafkaCluster;

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-brokers-'));
  cluster = new KafkaCluster({ directory, nodes: await freeKafkaNodes(3) });
  await cluster.start();
});

afterAll(async () => {
  await cluster.stop();
  await rm(directory, { recursive: true });
});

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
