// No extra cluster: each instance runs the jobs of the partitions that Kafka gives it.
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { AppIdentity } from '@app/platform/app';
import { JobContext } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { expect, test } from 'vitest';
import { partitionOf } from '../../../libs/platform/src/util/partition.js';
import {
  health,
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

test('three instances create a topic at once, share its work, and take over from one that leaves', async () => {
  const topic = stepTopic(100);
  const ran = [];

  @Controller()
  class Handler {
    constructor(private readonly identity: AppIdentity) {}

    @OnMessage(topic)
    async handle(@Payload() { key, n }, @Ctx() job: JobContext) {
      await job.transaction(async () => {});
      ran.push({ key, n, by: this.identity.instanceId, partition: job.source.partition });
    }
  }
  const service = await testService({ controllers: [Handler], env: SHORT_SESSION });
  const instances = await Promise.all(range(3).map(() => startReady(service)));
  const loads = () => instances.map((it) => it.origins().length).toSorted((a, b) => a - b);
  await expect.poll(loads).toEqual([33, 33, 34]);
  expect(await kafka.admin((it) => it.fetchTopicOffsets(topic.name))).toHaveLength(100);

  const round = (n: number) =>
    kafka.send(
      topic.name,
      range(150).map((key) => step(`k${key}`, n)),
    );
  await round(0);
  await expect.poll(() => ran.length).toBe(150);
  for (const { key, by, partition } of ran) {
    const owner = instances.find((it) => it.origins().includes(partitionOf(key, 100)));
    expect(by).toBe(owner.app.get(AppIdentity).instanceId);
    expect(partition).toBe(partitionOf(key, 100));
  }

  await Promise.all([round(1).then(() => round(2)), instances[0].stop()]);
  await expect.poll(() => ran.length).toBe(450);
  await expect.poll(loads).toEqual([0, 50, 50]);
  for (const key of range(150)) {
    expect(ran.filter((it) => it.key === `k${key}`).map(({ n }) => n)).toEqual([0, 1, 2]);
  }
});

test('a topic with another partition count than its contract is reported, used and left alone', async () => {
  const topic = stepTopic(100);
  await kafka.createTopic(topic.name, 3);
  const { controller, of } = recorder(topic);
  const instance = await (
    await testService({ controllers: [controller], publishes: [topic] })
  ).start();

  await instance.dataSource.transaction((tx) =>
    instance.outbox.publish(tx, topic, { key: 'a', n: 1 }),
  );

  await expect.poll(() => of('a')).toEqual([1]);
  await expect
    .poll(async () => (await health(instance)).checks.topics)
    .toBe(`Topic "${topic.name}" has 3 partitions, but its contract says 100`);
  expect(await kafka.admin((it) => it.fetchTopicOffsets(topic.name))).toHaveLength(3);
});

test('a service that may not create topics names the ones it lacks, and starts on them later', async () => {
  const topic = stepTopic();
  const { controller, of } = recorder(topic);
  const service = await testService({
    controllers: [controller],
    env: { KAFKA_CREATE_TOPICS: 'false' },
  });
  const instance = await service.start();

  await expect
    .poll(async () => (await health(instance)).checks.topics)
    .toContain(`${topic.name} (4 partitions)`);
  await kafka.createTopic(topic.name, 4);
  await kafka.send(topic.name, [step('a', 1)]);
  await expect.poll(() => of('a')).toEqual([1]);
});
