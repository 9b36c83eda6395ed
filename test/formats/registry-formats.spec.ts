// Topics in Confluent's wire format are read and written, and a registry's trouble harms no message.
import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { Operator } from '@app/platform/ops';
import { defineTopic, int64 } from '@app/platform/topic';
import avsc from 'avsc';
import { execaNode } from 'execa';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { Inbox } from '../../libs/platform/src/kafka/inbox/inbox.js';
import {
  countRows,
  health,
  outsider,
  recorder,
  SKIP_INVALID,
  startReady,
  testService,
} from '../guarantees/kafka/support.js';
import { bundle } from '../support/bundle.js';
import { unique } from '../support/service.js';
import { gateTo } from './gate.js';
import { frame, record, startRegistry, type Registry } from './registry.js';

const kafka = outsider();
let registry: Registry;
beforeAll(async () => void (registry = await startRegistry()));
afterAll(() => registry?.stop());

/** Registers an Avro schema, and returns a serializer for it. */
async function avro(subject: string, schema, { references = [], inlined = schema } = {}) {
  const id = await registry.register(subject, 'AVRO', schema, references);
  return (value) => frame(id, avsc.Type.forSchema(inlined).toBuffer(value));
}

const Count = record('Count', { n: 'int' });
const counts = (options = {}) =>
  defineTopic(unique('counts'), {
    schema: z.looseObject({ n: z.number() }).nullable(),
    key: () => '7',
    partitions: 1,
    format: 'avro',
    ...options,
  });

const serviceOf = (options, env = {}) =>
  testService({ ...options, env: { SCHEMA_REGISTRY_URL: registry.url, ...env } });
const publish = ({ dataSource, outbox }, topic, message) =>
  dataSource.transaction((tx) => outbox.publish(tx, topic, message));
const checks = async (instance) => (await health(instance)).checks;

test('every version of a schema is read, with its references, its keys and its tombstones', async () => {
  const schema = z.object({
    n: int64,
    place: z.object({ city: z.string() }).nullable().default(null),
  });
  const topic = counts({ schema: schema.nullable() });
  const Place = record('Place', { city: 'string' });
  await avro('places/v1', Place);
  const first = await avro(`${topic.name}-value`, Count);
  const second = await avro(
    `${topic.name}-value`,
    record('Count', { n: 'long', place: ['null', 'Place'], more: 'int' }),
    {
      references: [{ name: 'Place', subject: 'places/v1', version: 1 }],
      inlined: record('Count', { n: 'long', place: ['null', Place], more: 'int' }),
    },
  );
  const key = (await avro(`${topic.name}-key`, '"string"', { inlined: 'string' }))('truck');
  const { controller, seen, jobs } = recorder(topic);
  await startReady(await serviceOf({ controllers: [controller] }));

  await kafka.send(topic.name, [
    { key, value: first({ n: 1 }) },
    { key: 'truck', value: second({ n: 2, place: { city: 'Tartu' }, more: 0 }) },
    { key, value: null },
  ]);
  await expect
    .poll(() => seen)
    .toEqual([{ n: 1n, place: null }, { n: 2n, place: { city: 'Tartu' } }, null]);
  expect(jobs.map((it) => it.group)).toEqual(['truck', 'truck', 'truck']);
  expect(jobs[0].source).toMatchObject({ key: 'truck', encodedKey: key.toString() });

  const javaLong = Buffer.from('0000019000000001', 'hex');
  await kafka.send(topic.name, [{ key: javaLong, value: first({ n: 3 }) }]);
  await expect.poll(() => jobs[3]?.source.key).toEqual({ base64: javaLong.toString('base64') });
});

test('small values that decode to megabytes are stored in parts, in order', async () => {
  const topic = counts({ schema: z.object({ n: z.int() }) });
  const name = 'x'.repeat(1000);
  const items = { type: 'array', items: record('Wide', { [name]: 'int' }) };
  const write = await avro(`${topic.name}-value`, record('Count', { n: 'int', items }));
  const { controller, seen } = recorder(topic);
  const instance = await startReady(await serviceOf({ controllers: [controller] }));
  const parts = vi.spyOn(instance.app.get(Inbox), 'storePart');

  const values = [0, 1, 2].map((n) => write({ n, items: Array(4100).fill({ [name]: 0 }) }));
  await kafka.send(
    topic.name,
    values.map((value) => ({ key: 'k', value })),
  );
  await expect.poll(() => seen).toEqual([{ n: 0 }, { n: 1 }, { n: 2 }]);
  expect(parts).toHaveBeenCalledTimes(2);
});

test('what cannot be decoded is a dead letter with its bytes, and replay decodes it again', async () => {
  const topic = counts();
  const known = await avro(`${topic.name}-value`, record('Newest', { n: 'int' }));
  const door = await gateTo(registry);
  const { controller, seen } = recorder(topic, undefined, SKIP_INVALID);
  const url = door.url.replace('//', `//key:${encodeURIComponent(door.password)}@`);
  const instance = await startReady(
    await serviceOf({ controllers: [controller] }, { SCHEMA_REGISTRY_URL: url }),
  );

  const good = known({ n: 1 });
  const nextId = good.readInt32BE(1) + 1;
  const bad = [frame(nextId, '\x04'), Buffer.from('{"n":1}'), good.subarray(0, 5), frame(-1, '')];
  await kafka.send(
    topic.name,
    [...bad, good].map((value) => ({ key: 'k', value })),
  );
  await expect.poll(() => seen).toMatchObject([{ n: 1 }]);
  const letters = await instance.dataSource.query(
    'SELECT id, payload, error FROM waybill.dead_job ORDER BY seq',
  );
  expect(letters.map((it) => it.payload)).toEqual(bad);
  expect(letters.map((it) => it.error.replace('Cannot decode the value as avro: ', ''))).toEqual([
    `the registry has no schema ${nextId}`,
    "it does not begin with a zero byte and a schema's id",
    `by schema ${nextId - 1}, truncated buffer`,
    'the registry has no schema -1',
  ]);

  const replay = () => instance.app.get(Operator).replay({ id: letters[0].id }, 'test');
  expect(await registry.register(unique('late'), 'AVRO', record('Late', { n: 'int' }))).toBe(
    nextId,
  );
  door.down = true;
  expect(await replay()).toMatchObject({
    changed: 0,
    reason: expect.stringContaining('Cannot reach'),
  });
  door.down = false;
  expect(await replay()).toEqual({ changed: 1, refused: 0 });
  await expect.poll(() => seen[1]).toEqual({ n: 2 });
});

test('a registry that is down or refuses us holds both ways up, at no cost to any message', async () => {
  const [incoming, outgoing] = [counts(), counts({ key: ({ n }) => (n === 3 ? '8' : '7') })];
  const write = await avro(`${outgoing.name}-value`, Count);
  const door = Object.assign(await gateTo(registry), { down: true });
  const { controller, seen } = recorder(incoming);
  const { password } = door;
  const env = {
    SCHEMA_REGISTRY_URL: door.url,
    SCHEMA_REGISTRY_USERNAME: 'key',
    SCHEMA_REGISTRY_PASSWORD: password,
  };
  const instance = await (
    await serviceOf({ controllers: [controller], publishes: [outgoing] }, env)
  ).start();
  await expect.poll(() => checks(instance)).toMatchObject({ [`consumer ${incoming.name}`]: 'ok' });
  const shown = (words: string) =>
    expect
      .poll(() => checks(instance))
      .toMatchObject({
        [`consumer ${incoming.name}`]: expect.stringContaining(words),
        [`schemas ${outgoing.name}`]: expect.stringContaining(words),
      });
  const waiting = () =>
    instance.dataSource.query('SELECT attempts, error FROM waybill.job ORDER BY seq');

  await kafka.send(incoming.name, [{ key: 'k', value: write({ n: 1 }) }]);
  await publish(instance, outgoing, { n: 2 });
  await publish(instance, outgoing, { n: 0.5 });
  await publish(instance, outgoing, { n: 3 });
  await shown('Cannot reach the schema registry');
  Object.assign(door, { down: false, password: 'another' });
  await shown('refuses our credentials');
  await expect
    .poll(async () => (await waiting())[0])
    .toEqual({ attempts: 0, error: expect.stringContaining('schema registry') });
  expect(seen).toEqual([]);

  door.password = password;
  const sent = await kafka.read(outgoing.name);
  await expect.poll(() => seen).toEqual([{ n: 1 }]);
  const values = () => new Set(sent.map((it) => it.value));
  await expect.poll(values).toEqual(new Set([write({ n: 2 }), write({ n: 3 })]));
  // The misfit could not be checked when it was published. It waits, and says what is wrong.
  await expect
    .poll(waiting)
    .toMatchObject([{ error: expect.stringContaining('n: expected a 32-bit integer') }]);
  expect(await countRows(instance, 'dead_job')).toBe(0);

  const wider = await avro(`${outgoing.name}-value`, record('Count', { n: 'double' }));
  await expect.poll(() => sent[2]?.value).toEqual(wider({ n: 0.5 }));
  await expect.poll(() => health(instance)).toMatchObject({ status: 'ok' });
});

test('publishing encodes keys by their subject, and refuses a misfit in its transaction', async () => {
  const [latest, pinned] = [counts(), counts({ writer: { version: 1 }, keys: 'plain' })];
  const write = await avro(`${latest.name}-value`, Count);
  const writeKey = await avro(`${latest.name}-key`, '"long"', { inlined: 'long' });
  await avro(`${pinned.name}-key`, '"long"');
  await avro(`${pinned.name}-value`, Count);
  await avro(`${pinned.name}-value`, record('Count', { n: 'int', more: 'int' }));
  const instance = await startReady(await serviceOf({ publishes: [latest, pinned] }));

  await publish(instance, latest, { n: 1 });
  await instance.dataSource.transaction((tx) => instance.outbox.tombstone(tx, latest, '7'));
  await publish(instance, pinned, { n: 1 });
  const [sent, sentPinned] = await Promise.all([kafka.read(latest.name), kafka.read(pinned.name)]);
  await expect
    .poll(() => sent)
    .toMatchObject([
      { key: writeKey(7), value: write({ n: 1 }) },
      { key: writeKey(7), value: null },
    ]);
  await expect
    .poll(() => sentPinned)
    .toMatchObject([{ key: Buffer.from('7'), value: write({ n: 1 }) }]);
  await expect(publish(instance, latest, { n: 1, extra: 1 })).rejects.toThrow(
    /does not fit schema \d+ of subject "counts-\w+-value": extra: Count has no such field/,
  );
});

test("a schema is registered only if a setting says so, under the topic's name in Kafka", async () => {
  const schema = 'syntax = "proto3"; message Count { int32 n = 1; }';
  const topic = counts({ format: 'protobuf', writer: { schema } });
  const { controller, seen } = recorder(topic);
  const service = await serviceOf(
    { controllers: [controller], publishes: [topic] },
    { KAFKA_PREFIX: 'formats.', KAFKA_PARTITIONS: '1' },
  );
  const cautious = await service.start();
  await publish(cautious, topic, { n: 1 });
  await expect
    .poll(() => checks(cautious))
    .toMatchObject({
      [`schemas ${topic.name}`]: expect.stringContaining('SCHEMA_REGISTRY_REGISTER=true'),
    });
  await cautious.stop();
  expect(await registry.subjects()).not.toContain(`formats.${topic.name}-value`);

  await service.start({ SCHEMA_REGISTRY_REGISTER: 'true' });
  await expect.poll(() => seen).toEqual([{ n: 1 }]);
  expect(await registry.subjects()).toContain(`formats.${topic.name}-value`);
});

test('with no registry, framed JSON is read, and a stock handler gets framed bytes as they are', async () => {
  const [json, stock] = [counts({ format: 'json' }), unique('stock')];
  const { controller, seen } = recorder(json);
  const got = [];
  @Controller()
  class Stock {
    @EventPattern(stock)
    handle(@Payload() value) {
      got.push(value);
    }
  }
  await kafka.createTopic(stock, 1);
  await startReady(await testService({ controllers: [controller, Stock] }));

  const framed = [frame(1, 'text'), frame(200, Buffer.from([0xff, 0xfe]))];
  await kafka.send(
    stock,
    [...framed, Buffer.from([0x61, 0xff])].map((value) => ({ key: 'k', value })),
  );
  await kafka.send(json.name, [{ value: frame(200, '{"n":1}') }]);
  await expect.poll(() => got).toEqual([...framed, 'a\ufffd']);
  await expect.poll(() => seen).toEqual([{ n: 1 }]);
});

test('a format with no SCHEMA_REGISTRY_URL stops the boot', async () => {
  const service = await testService({ controllers: [recorder(counts()).controller] });
  await expect(service.start()).rejects.toThrow(/SCHEMA_REGISTRY_URL is not set.*"counts-/);
});

test("a built service loads a format's library only if it uses that format", async () => {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-formats-'));
  onTestFinished(() => rm(directory, { recursive: true }));
  await bundle({ main: join(import.meta.dirname, 'loaded-libraries.ts') }, directory);
  const env = { SCHEMA_REGISTRY_URL: registry.url, LOG_LEVEL: 'silent' };
  const { stdout } = await execaNode(join(directory, 'main.js'), { env, nodeOptions: [] });
  expect(JSON.parse(stdout)).toEqual([[], ['avsc']]);
});
