// Nothing lost: no key, value or header stops a consumer. What cannot be handled is kept whole.
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { defineJob, OnJob } from '@app/platform/jobs';
import { Operator } from '@app/platform/ops';
import { defineTopic, int64 } from '@app/platform/topic';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import { unique } from '../../support/service.js';
import {
  countRows,
  metric,
  outsider,
  range,
  recorder,
  SKIP_INVALID,
  startReady,
  Step,
  step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();

test('invalid messages that are to be skipped keep their real errors, and the next one runs', async () => {
  const topic = stepTopic();
  const { controller, of } = recorder(topic, undefined, SKIP_INVALID);
  const instance = await startReady(await testService({ controllers: [controller] }));

  const values = [
    Buffer.from('{"key":"a","n":"one"}'),
    Buffer.from('{"key":\0'),
    Buffer.from([0xff, 0xfe]),
    null,
  ];
  const headers = { 'nul\0name': 'nul\0value', binary: Buffer.from([0xff]), constructor: 'x' };
  const withBom = step('a', 1, { value: '\uFEFF{"key":"a","n":1}\r\n' });
  await kafka.send(topic.name, [...values.map((value) => ({ key: 'a', value, headers })), withBom]);

  await expect.poll(() => of('a')).toEqual([1]);
  const dead = await instance.dataSource.query('SELECT * FROM waybill.dead_job ORDER BY seq');
  expect(dead.map((it) => it.payload)).toEqual(values);
  expect(dead.map((it) => it.error)).toEqual([
    expect.stringMatching(/n: .*expected number, received string/),
    expect.stringMatching(/JSON/),
    expect.stringMatching(/not valid for encoding utf-8/),
    expect.stringMatching(/tombstone/),
  ]);
  expect(JSON.parse(dead[0].meta).source).toMatchObject({
    topic: topic.name,
    offset: '0',
    key: 'a',
    headers: { ...headers, binary: { base64: '/w==' } },
  });
});

test('no key, a binary key, a long key and a null value each follow their rule', async () => {
  const topic = defineTopic(unique('steps'), {
    schema: Step.nullable(),
    key: (it) => it.key,
    partitions: 1,
  });
  const { controller, jobs, seen } = recorder(topic);
  await startReady(await testService({ controllers: [controller] }));

  const keys = [null, Buffer.from([0xff, 1]), Buffer.from([0xff, 2]), 'nul\0', 'x'.repeat(50_000)];
  const messages = keys.flatMap((key, index) => range(3).map((n) => step(`${index}`, n, { key })));
  await kafka.send(topic.name, [...messages, { key: 'gone', value: null }]);

  await expect.poll(() => seen).toHaveLength(16);
  const byGroup = {};
  jobs.forEach((job, index) => (byGroup[job.group] ??= []).push(seen[index]?.n ?? seen[index]));
  const { gone, [`${topic.name}#0`]: keyless, ...hashed } = byGroup as Record<string, unknown>;
  expect(gone).toEqual([null]);
  expect(keyless).toEqual([0, 1, 2]);
  expect(Object.values(hashed)).toEqual(range(4).map(() => [0, 1, 2]));
});

test('another producer may use gzip, snappy, lz4 or zstd, and its own partitioner', async () => {
  const codecs = ['gzip', 'snappy', 'lz4', 'zstd'].map((codec) => {
    const topic = stepTopic();
    return { codec, topic, ...recorder(topic) };
  });
  // The broker then compresses with the Java client's own codecs.
  for (const { codec, topic } of codecs)
    await kafka.createTopic(topic.name, 4, { 'compression.type': codec });
  await startReady(await testService({ controllers: codecs.map((it) => it.controller) }));

  const note = 'long enough to span several blocks of a frame '.repeat(10);
  const messages = range(1200).map((n) => {
    const key = `k${n % 3}`;
    return { key, partition: n % 3, value: JSON.stringify({ key, n, note }) };
  });
  for (const { topic } of codecs) await kafka.send(topic.name, messages);

  for (const { seen, of } of codecs) {
    await expect.poll(() => seen.length).toBe(1200);
    for (const key of range(3)) expect(of(`k${key}`)).toEqual(range(400).map((n) => n * 3 + key));
  }
});

test('a fetch of 20,000 small records is stored, KAFKA_MAX_POLL_RECORDS at a time', async () => {
  const topic = stepTopic();
  await kafka.createTopic(topic.name, 4);
  await kafka.send(
    topic.name,
    range(20_000).map((n) => step(`k${n % 500}`, n)),
  );
  const { controller, seen, of } = recorder(topic);
  const store = vi.spyOn(Inbox.prototype, 'store');
  const service = await testService({
    controllers: [controller],
    env: { KAFKA_MAX_POLL_RECORDS: '6000' },
  });
  const instance = await service.start();

  await expect.poll(() => seen.length).toBe(20_000);
  expect(of('k7')).toEqual(range(40).map((n) => n * 500 + 7));
  expect(await countRows(instance, 'inbox_key')).toBe(20_000);
  expect(Math.max(...store.mock.calls.map(([, messages]) => messages.length))).toBe(6000);
  store.mockRestore();
});

test('when retention has deleted unread offsets, reading goes on from the oldest left', async () => {
  const topic = stepTopic(1);
  const { controller, of } = recorder(topic);
  const service = await testService({ controllers: [controller] });
  const first = await startReady(service);
  await kafka.send(topic.name, [step('a', 0)]);
  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(1);
  await expect.poll(() => countRows(first, 'job')).toBe(0);
  await first.stop();

  await kafka.send(
    topic.name,
    [1, 2, 3, 4].map((n) => step('a', n)),
  );
  const partitions = [{ partition: 0, offset: '3' }];
  await kafka.admin(async (it) => {
    await it.fetchTopicMetadata({ topics: [topic.name] });
    await it.deleteTopicRecords({ topic: topic.name, partitions });
  });
  const second = await service.start();

  await expect.poll(() => of('a')).toEqual([0, 3, 4]);
  expect(await metric(second, 'waybill_offset_gaps_total', { topic: topic.name })).toBe(1);
});

test('an integer beyond 2^53 is a dead letter that names its field, or stays exact to the end', async () => {
  const [name, schema] = [unique('ids'), z.object({ id: int64 })];
  const contract = (topic, shape) =>
    defineTopic(topic, { schema: shape, key: () => 'a', partitions: 1 });
  const rounding = recorder(contract(name, z.object({ id: z.number() })), undefined, SKIP_INVALID);
  const old = await testService({ controllers: [rounding.controller] });
  const first = await startReady(old);
  const send = () => kafka.send(name, [{ key: 'a', value: '{"id": 9007199254740993}' }]);
  await send();
  await expect.poll(() => countRows(first, 'dead_job')).toBe(1);
  const [letter] = await first.dataSource.query('SELECT id, error FROM waybill.dead_job');
  expect(letter.error).toMatch(/\bid\b/);
  await expect.poll(() => kafka.committed(old.name, name)).toBe(1);
  await first.stop();

  const Output = contract(unique('ids'), schema);
  const Forward = defineJob('forward', { schema, group: () => 'a' });
  @Controller()
  class Forwarder {
    @OnJob(Forward)
    handle(@Payload() payload, @Ctx() job) {
      return job.transaction((tx) => second.outbox.publish(tx, Output, payload));
    }
  }
  const input = recorder(contract(name, schema), (payload, job) =>
    job.transaction((tx) => second.jobs.enqueue(tx, Forward, payload)),
  );
  const output = recorder(Output);
  const controllers = [input.controller, Forwarder, output.controller];
  const mended = await testService({ name: old.name, controllers, publishes: [Output] });
  const second = await startReady(mended, { DATABASE_URL: old.databaseUrl });
  await second.app.get(Operator).replay({ id: letter.id }, 'test');
  await send();

  await expect.poll(() => output.seen).toEqual(range(2).map(() => ({ id: 9007199254740993n })));
});
