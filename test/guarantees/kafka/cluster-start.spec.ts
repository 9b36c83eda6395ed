// A consumer begins where it is told to, once, and from there on it misses nothing.
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern, Payload, Transport } from '@nestjs/microservices';
import { OnMessage } from '@app/platform/kafka';
import { defineExternalTopic } from '@app/platform/topic';
import { expect, onTestFinished, test } from 'vitest';
import { Lag } from '../../../libs/platform/src/kafka/admin/lag.js';
import { unique } from '../../support/service.js';
import {
  health,
  outsider,
  range,
  reconsume,
  SHORT_SESSION,
  startReady,
  Step,
  step,
  testService,
} from './support.js';

const kafka = outsider();

async function theirTopic(partitions?: number) {
  const topic = defineExternalTopic(unique('theirs'), { schema: Step });
  if (partitions) await kafka.createTopic(topic.name, partitions);
  return topic;
}

const send = ({ name }, n: number, partition = 0, more = {}) =>
  kafka.send(name, [step(`p${partition}`, n, { partition, ...more })]);

async function grow({ name }, count: number) {
  await kafka.admin((it) => it.createPartitions({ topicPartitions: [{ topic: name, count }] }));
  await expect.poll(() => kafka.admin((it) => it.fetchTopicOffsets(name))).toHaveLength(count);
}

function consumer(topic, options) {
  const seen: number[] = [];

  @Controller()
  class Consumer {
    @OnMessage(topic, options)
    handle(@Payload() { n }) {
      seen.push(n);
    }
  }
  return { controller: Consumer, seen: () => seen.toSorted((a, b) => a - b) };
}

const serviceOf = (...consumers) =>
  testService({ controllers: consumers.map((it) => it.controller), env: SHORT_SESSION });

const check = async (instance, { name }) => (await health(instance)).checks[`consumer ${name}`];

test('"latest" skips what was there, and nothing that comes later', async () => {
  const [topic, late] = [await theirTopic(2), await theirTopic()];
  const [main, ofLate] = [topic, late].map((it) => consumer(it, { from: 'latest' }));
  await send(topic, 0);
  const service = await serviceOf(main, ofLate);
  const first = await service.start();
  await expect.poll(() => check(first, topic)).toBe('ok');
  expect(await kafka.committed(service.name, topic.name)).toBe(1);
  await first.stop();

  // All of this happens before the first message is read. Deleting the group is what expiry does.
  await kafka.admin((it) => it.deleteGroups([`${service.name}-${topic.name}-consumer-group`]));
  await Promise.all([grow(topic, 3), kafka.createTopic(late.name, 1)]);
  for (const partition of range(3)) await send(topic, partition + 1, partition);
  await send(late, 9);

  const paused = await service.start({ INBOX_PAUSED: 'true' });
  await expect.poll(async () => (await paused.app.get(Lag).read()).get(topic.name)).toBe(3);
  await paused.stop();

  await startReady(service);
  await expect.poll(main.seen).toEqual([1, 2, 3]);
  await expect.poll(ofLate.seen).toEqual([9]);
});

test('a time, a group that has no offsets, and a consumer that has already begun', async () => {
  const [timed, mistyped, fresh, begun] = await Promise.all(range(4).map(() => theirTopic(2)));
  const at = Date.now() - 60_000;
  await send(timed, 0, 0, { timestamp: String(at - 1) });
  await send(timed, 1, 0, { timestamp: String(at) });
  await send(timed, 2, 1, { timestamp: String(at - 1) });
  for (const topic of [mistyped, fresh, begun]) await send(topic, 0);
  await send(begun, 1, 1);
  const [consumerGroup, group] = [unique('dictated'), unique('nobody')];
  const partitions = [{ partition: 0, offset: '1' }];
  await kafka.admin((it) =>
    it.setOffsets({ groupId: consumerGroup, topic: begun.name, partitions }),
  );
  const consumers = [
    consumer(timed, { from: new Date(at) }),
    consumer(mistyped, { from: { group } }),
    consumer(fresh, { from: { group, otherwise: 'latest' } }),
    consumer(begun, { from: 'latest', consumerGroup }),
  ];
  const instance = await (await serviceOf(...consumers)).start();

  await expect.poll(() => check(instance, mistyped)).toContain(`"${group}" has no offsets`);
  for (const topic of [timed, fresh]) {
    await expect.poll(() => check(instance, topic)).toBe('ok');
    for (const partition of range(2)) await send(topic, 5 + partition, partition);
  }
  await expect.poll(() => consumers.map((it) => it.seen())).toEqual([[1, 5, 6], [], [5, 6], [1]]);
});

test("a service moves over from Nest's transport with nothing lost or repeated", async () => {
  const topic = await theirTopic(2);
  const byNest: number[] = [];

  @Controller()
  class Old {
    @EventPattern(topic.name)
    handle(@Payload() { n }) {
      byNest.push(n);
    }
  }
  @Module({ controllers: [Old] })
  class OldModule {}

  const groupId = unique('billing');
  const nest = await NestFactory.createMicroservice(OldModule, {
    logger: false,
    transport: Transport.KAFKA,
    options: {
      client: { brokers: process.env.KAFKA_BROKERS.split(',') },
      consumer: { groupId, maxWaitTimeInMs: 100 },
      subscribe: { fromBeginning: true },
    },
  });
  onTestFinished(() => nest.close());
  await nest.listen();
  await send(topic, 0);
  await expect.poll(() => byNest).toEqual([0]);

  const { controller, seen } = consumer(topic, { from: { group: `${groupId}-server` } });
  const service = await serviceOf({ controller });
  const instance = await service.start();
  await expect.poll(() => check(instance, topic)).toContain(`"${groupId}-server" to stop reading`);
  await send(topic, 1);
  await expect.poll(() => byNest).toEqual([0, 1]);

  await nest.close();
  // Nest has never committed in partition 1.
  await Promise.all([send(topic, 2), send(topic, 3, 1)]);
  await expect.poll(seen).toEqual([2, 3]);
  expect(byNest).toEqual([0, 1]);

  // What Nest handled is not missing, though it can be asked for.
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(4);
  const request = { topic: topic.name, from: 0 };
  expect(await reconsume(instance, { ...request, missingOnly: true })).toMatchObject({
    read: 2,
    jobs: 0,
  });
  expect(await reconsume(instance, request)).toMatchObject({ jobs: 4 });
});

test('a stock handler can say the same in its extras', async () => {
  const { name } = await theirTopic(1);
  const [group, seen] = [unique('billing'), []];
  await kafka.send(name, [step('a', 0), step('a', 1)]);
  const partitions = [{ partition: 0, offset: '1' }];
  await kafka.admin((it) => it.setOffsets({ groupId: group, topic: name, partitions }));

  @Controller()
  class Stock {
    @EventPattern(name, { inbox: { external: true, from: { group } } })
    handle(@Payload() { n }) {
      seen.push(n);
    }
  }
  const env = { KAFKA_PREFIX: `${unique('staging')}.`, KAFKA_PARTITIONS: '1' };
  await startReady(await testService({ controllers: [Stock], env }));
  await expect.poll(() => seen).toEqual([1]);
});

test('topics can share the one group that an ACL allows, and each still gets new partitions', async () => {
  const consumerGroup = unique('dictated');
  const topics = await Promise.all([theirTopic(2), theirTopic(1)]);
  const consumers = topics.map((topic) => consumer(topic, { consumerGroup }));
  await startReady(await serviceOf(...consumers));
  await expect
    .poll(async () => (await kafka.admin((it) => it.describeGroups([consumerGroup]))).groups[0])
    .toMatchObject({ state: 'Stable', members: [{}, {}] });

  // One of the two members is not the group's leader.
  for (const [index, topic] of topics.entries()) {
    await grow(topic, 3);
    for (const partition of range(3)) await send(topic, partition, partition);
    await expect.poll(consumers[index].seen).toEqual([0, 1, 2]);
  }
});

test("a service stays out of another's consumer group, whether or not that one is running", async () => {
  const consumerGroup = unique('dictated');
  const topic = await theirTopic(2);
  const consumers = range(2).map(() => consumer(topic, { consumerGroup }));
  const services = await Promise.all(consumers.map((it) => serviceOf(it)));
  const instances = await Promise.all(services.map((it) => it.start()));
  const refusal = (index: number) => `belongs to the service "${services[1 - index].name}"`;
  const findRefused = async () => {
    const checks = await Promise.all(instances.map((it) => check(it, topic)));
    return checks.findIndex(
      (it, index) => it.includes(refusal(index)) && checks[1 - index] === 'ok',
    );
  };

  let second = -1;
  await expect.poll(async () => (second = await findRefused())).not.toBe(-1);
  for (const partition of range(2)) await send(topic, partition, partition);
  await expect.poll(consumers[1 - second].seen).toEqual([0, 1]);

  await Promise.all(instances.map((it) => it.stop()));
  const alone = await services[second].start();
  await expect.poll(() => check(alone, topic)).toContain(refusal(second));
  expect(consumers[second].seen()).toEqual([]);
});

test.each<any>(['newest', new Date('never'), { groups: 'a' }])('from: %o is refused', (from) => {
  expect(() => OnMessage(defineExternalTopic('a', { schema: Step }), { from })).toThrow(
    `The "from" of the handler of "a" must be`,
  );
});
