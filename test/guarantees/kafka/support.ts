import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { Health, Metrics } from '@app/platform/app';
import type { JobContext } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { defineTopic } from '@app/platform/topic';
import kafkajs, { type Admin, type Kafka, type Message } from 'kafkajs';
import { expect, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { startingAnywhere } from '../../../libs/platform/src/kafka/client/brokers.js';
import { KafkaConnection } from '../../../libs/platform/src/kafka/client/kafka-connection.js';
import { KafkaSettings } from '../../../libs/platform/src/kafka/kafka-settings.js';
import { Environment } from '../../../libs/platform/src/settings/environment.js';
import { createService, unique } from '../../support/service.js';
import './mend-stock-consumer.js';

export const Step = z.object({ key: z.string(), n: z.number(), note: z.string().optional() });

/** The shortest session that a broker accepts by default. */
export const SHORT_SESSION = { KAFKA_SESSION_TIMEOUT: '6s', KAFKA_HEARTBEAT_INTERVAL: '300ms' };

export const range = (length: number) => Array.from({ length }, (_, index) => index);

export function stepTopic(partitions = 4) {
  return defineTopic(unique('steps'), { schema: Step, key: (step) => step.key, partitions });
}

export function step(key: string, n: number, more: Partial<Message> = {}): Message {
  return { key, value: JSON.stringify({ key, n }), ...more };
}

export const SKIP_INVALID = { policy: { whenInvalid: 'skip' } } as const;

/** A controller for `topic`, and what it has handled. */
export function recorder(
  topic,
  before: (payload, job: JobContext) => unknown = () => {},
  options = {},
) {
  const seen = [];
  const jobs: JobContext[] = [];

  @Controller()
  class Recorder {
    @OnMessage(topic, options)
    async handle(@Payload() payload, @Ctx() job) {
      await before(payload, job);
      seen.push(payload);
      jobs.push(job);
    }
  }
  const of = (key: string) => seen.filter((it) => it?.key === key).map(({ n }) => n);
  return { controller: Recorder, seen, jobs, of };
}

/** A service that ends with the test. */
export async function testService(options) {
  const service = await createService(options);
  onTestFinished(service.close, 60_000);
  return service;
}

/** Starts an instance, and waits until it has its topics and is in all of its groups. */
export async function startReady(service, env = {}) {
  const instance = await service.start(env);
  await expect.poll(() => health(instance)).toMatchObject({ status: 'ok' });
  return instance;
}

export const health = ({ app }) => app.get(Health).report();

export async function metric({ app }, name: string, labels = {}) {
  const { values = [] } = (await app.get(Metrics).registry.getSingleMetric(name)?.get()) ?? {};
  return values
    .filter((it) => Object.entries(labels).every(([label, value]) => it.labels[label] === value))
    .reduce((sum, it) => sum + it.value, 0);
}

export async function countRows({ dataSource }, table: string) {
  const [{ count }] = await dataSource.query(`SELECT count(*)::int FROM waybill.${table}`);
  return count;
}

/** Kafka as seen by someone outside the service. */
export function outsider(brokers = process.env.KAFKA_BROKERS) {
  const settings = new KafkaSettings(new Environment({ KAFKA_BROKERS: brokers }));

  /** The stock client, on sockets that `connection` can end. */
  const clientOn = ({ config }: KafkaConnection) =>
    new kafkajs.Kafka({
      ...config,
      brokers: startingAnywhere(settings.KAFKA_BROKERS),
      // Enough to try each seed broker.
      retry: {
        retries: settings.KAFKA_BROKERS.length + 1,
        initialRetryTime: 50,
        maxRetryTime: 500,
      },
      logLevel: kafkajs.logLevel.NOTHING,
    });

  async function connected<T>(work: (kafka: Kafka) => Promise<T>) {
    const connection = new KafkaConnection(settings, 'test');
    return work(clientOn(connection)).finally(() => connection.destroy());
  }

  const admin = <T>(work: (admin: Admin) => Promise<T>) =>
    connected(async (kafka) => {
      const client = kafka.admin();
      await client.connect();
      return work(client);
    });

  const send = (topic: string, messages: Message[]) =>
    connected(async (kafka) => {
      const producer = kafka.producer({
        retry: { retries: 0 },
        allowAutoTopicCreation: false,
        createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      });
      await producer.connect();
      await producer.send({ topic, messages });
    });

  async function createTopic(topic: string, numPartitions: number, config = {}) {
    const configEntries = Object.entries<string>(config).map(([name, value]) => ({ name, value }));
    const topics = [{ topic, numPartitions, configEntries }];
    await admin((it) => it.createTopics({ topics, waitForLeaders: false }));
    const isServed = async () =>
      expect(await admin((it) => it.fetchTopicOffsets(topic))).toHaveLength(numPartitions);
    await vi.waitFor(isServed, { timeout: 60_000, interval: 25 });
  }

  /** A list that grows with all that the topic holds, until the test ends. */
  async function read(topic: string) {
    const connection = new KafkaConnection(settings, 'test');
    const consumer = clientOn(connection).consumer({
      groupId: unique('reader'),
      maxWaitTimeInMs: 100,
      retry: { retries: 50 },
    });
    onTestFinished(() => consumer.disconnect().finally(() => connection.destroy()), 60_000);
    const messages = [];
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatch: async ({ batch }) => {
        messages.push(...batch.messages.map((it) => ({ ...it, partition: batch.partition })));
      },
    });
    return messages;
  }

  /** The sum of the offsets that a service has committed in a topic. */
  async function committed(service: string, topic: string) {
    const groupId = `${service}-${topic}-consumer-group`;
    const [{ partitions }] = await admin((it) => it.fetchOffsets({ groupId, topics: [topic] }));
    return partitions.reduce((sum, { offset }) => sum + Math.max(0, Number(offset)), 0);
  }

  return { connected, admin, send, createTopic, read, committed };
}

/** Calls the route behind `waybill reconsume`. Resolves with the last line of its answer. */
export async function reconsume({ app }, request: object) {
  const response = await fetch(`${await app.getUrl()}/ops/reconsume`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
  });
  return JSON.parse((await response.text()).trim().split('\n').at(-1));
}

/** The `n` of each message of `key`, leaving out repeats. */
export function firstOccurrences(messages, key: string) {
  const values = messages.filter((it) => String(it.key) === key).map((it) => JSON.parse(it.value));
  return [...new Set(values.map(({ n }) => n))];
}
