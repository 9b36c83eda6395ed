// Whatever other producers legally write, handlers get what a reference client reads of it.
// Set SEED to generate other logs.
import { defineTopic } from '@app/platform/topic';
import { execa } from 'execa';
import fc from 'fast-check';
import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Lag } from '../../../libs/platform/src/kafka/admin/lag.js';
import { Reconsumer } from '../../../libs/platform/src/kafka/admin/reconsumer.js';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import { toBytes } from '../../../libs/platform/src/kafka/inbox/read-message.js';
import { program } from '../../support/programs.js';
import { unique } from '../../support/service.js';
import { countRows, outsider, range, recorder, startReady, testService } from './support.js';

const seed = Number(process.env.SEED ?? 1);
const brokers = process.env.KAFKA_BROKERS;
const kafka = outsider();
const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];
const COMPACTED = {
  'cleanup.policy': 'compact',
  'segment.ms': '200',
  'min.cleanable.dirty.ratio': '0',
};

// The broker compresses with Java's codecs. kcat writes to the first topic with librdkafka's.
const logs = [
  {},
  ...CODECS.map((codec) => ({ 'compression.type': codec })),
  { ...COMPACTED, 'compression.type': 'lz4' },
].map((config) => {
  const topic = defineTopic(unique('odd'), { schema: z.unknown(), key: String, partitions: 2 });
  return { config, name: topic.name, ...recorder(topic) };
});
const [plain, compacted] = [logs[0], logs.at(-1)];

/** The first is also the key of an abort marker. */
const keys = [[0, 0, 0, 0], [0, 0, 0, 1], [0xff, 0xfe], [], 'a', 'ключ'].map((it) =>
  Buffer.from(it as never),
);
const headerValue = fc.constantFrom('x', '', 'ü', Buffer.from([0xff]));
const record = fc.record({
  partition: fc.nat(1),
  key: fc.option(fc.constantFrom(...keys)),
  isTombstone: fc.nat(9).map((it) => it === 0),
  timestamp: fc.integer({ min: -60_000, max: 60_000 }).map((it) => String(Date.now() + it)),
  headers: fc
    .array(
      fc.tuple(
        fc.constantFrom('__proto__', 'constructor', 'toString', 'plain', 'ü'),
        fc.oneof(headerValue, fc.array(headerValue, { minLength: 2 })),
      ),
      { maxLength: 3 },
    )
    .map((entries) => Object.fromEntries(entries)),
});
const generated = fc.record({
  producer: fc.nat(3),
  records: fc.array(record, { minLength: 1, maxLength: 5 }),
  ending: fc.constantFrom('go on', 'go on', 'commit', 'abort'),
});
const sends = (producer, ending, key = keys[4]) => ({
  producer,
  records: [
    { partition: 0, key },
    { partition: 0, key: keys[5] },
  ],
  ending,
});
/** Producer 0 has no transactions. */
const steps = [
  sends(1, 'go on'),
  sends(2, 'abort'),
  sends(1, 'abort'),
  sends(1, 'abort', keys[0]),
  ...fc.sample(generated, { seed, numRuns: 40 }),
  sends(1, 'commit'),
  sends(2, 'commit'),
  sends(3, 'abort'),
];

async function write() {
  const client = new kafkajs.Kafka({ brokers: brokers.split(','), logLevel: 0 });
  const producers = range(4).map((n) =>
    client.producer({
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      retry: { retries: 100, initialRetryTime: 10, maxRetryTime: 200 },
      transactionalId: n > 0 ? unique('writer') : undefined,
    }),
  );
  await Promise.all(producers.map((it) => it.connect()));
  const open = [];
  for (const [n, { producer, records, ending }] of steps.entries()) {
    if (producer > 0) open[producer] ??= await producers[producer].transaction();
    const messages = records.map(({ isTombstone, ...it }, at) => {
      return { ...it, value: isTombstone ? null : JSON.stringify({ n, at }) };
    });
    // A compacted topic takes no message without a key, and rolls its segments by their times.
    const keyed = messages.map((it) => ({ ...it, key: it.key ?? 'a', timestamp: undefined }));
    await (open[producer] ?? producers[0]).sendBatch({
      topicMessages: logs.map((log) => {
        return { topic: log.name, messages: log === compacted ? keyed : messages };
      }),
    });
    if (producer === 0 || ending === 'go on') continue;
    await open[producer][ending]();
    open[producer] = undefined;
  }
  await Promise.all(producers.map((it) => it.disconnect()));
}

async function kcat(args: string[], input?: string) {
  const options = { input, encoding: 'latin1', stripFinalNewline: false } as const;
  return (await execa(await program('kcat'), ['-b', brokers, '-q', ...args], options)).stdout;
}

/** A line for each message, with its bytes as Latin-1. */
async function readByKcat(topic: string, isolation = 'read_committed') {
  const settings = ['-X', `isolation.level=${isolation}`, '-X', 'fetch.wait.max.ms=10'];
  const format = ['-f', String.raw`%p %o %T %K:%k %s %h\n`];
  const output = await kcat(['-C', '-e', '-Z', '-t', topic, ...settings, ...format]);
  return output.split('\n').filter(Boolean).sort();
}

function linesOf({ jobs, seen }) {
  const latin1 = (stored) => (stored === null ? 'NULL' : toBytes(stored).toString('latin1'));
  const lines = jobs.map(({ source: { partition, offset, timestamp, key, headers } }, at) => {
    const keyText = key === null ? '-1:NULL' : `${toBytes(key).length}:${latin1(key) || 'NULL'}`;
    const value = seen[at] === null ? 'NULL' : JSON.stringify(seen[at]);
    const pairs = Object.entries(headers).flatMap(([name, values]) =>
      [values].flat().map((it) => `${latin1(name)}=${latin1(it)}`),
    );
    return `${partition} ${offset} ${timestamp} ${keyText} ${value} ${pairs.join()}`;
  });
  return lines.sort();
}

async function generateLogs() {
  await Promise.all(logs.map(({ name, config }) => kafka.createTopic(name, 2, config)));
  const input = range(300).map((n) => `k${n}\t${JSON.stringify({ n, note: 'long '.repeat(99) })}`);
  for (const codec of CODECS) {
    await kcat(
      ['-P', '-t', plain.name, '-K', '\t', '-z', codec, '-H', 'null-valued'],
      input.join('\n'),
    );
  }
  await write();

  const written = steps.flatMap(({ records }) => records).length;
  const left = async () => (await readByKcat(compacted.name, 'read_uncommitted')).length;
  await expect.poll(left, { interval: 500 }).toBeLessThan(written);
  // So that both readers see the same log.
  const configEntries = [{ name: 'cleanup.policy', value: 'delete' }];
  const resources = [{ type: 2, name: compacted.name, configEntries }];
  await kafka.admin((it) => it.alterConfigs({ validateOnly: false, resources }));
}

test('consumers and reconsumes get exactly that, and lag ends at 0 after an aborted tail', async () => {
  await generateLogs();
  const controllers = logs.map((it) => it.controller);
  // Few enough that stores end in the middle of batches and transactions.
  const env = { KAFKA_MAX_POLL_RECORDS: '37' };
  const instance = await startReady(await testService({ controllers, env }));
  const idle = () => expect.poll(() => countRows(instance, 'job')).toBe(0);

  const lags = async () => [...(await instance.app.get(Lag).read()).values()];
  await expect.poll(lags, { interval: 200 }).toEqual(logs.map(() => 0));
  await idle();

  for (const log of logs) {
    const expected = await readByKcat(log.name);
    expect(expected.length).toBeGreaterThan(0);
    expect(linesOf(log), JSON.stringify(log.config)).toEqual(expected);
  }
  const all = await readByKcat(plain.name, 'read_uncommitted');
  expect(all.length).toBeGreaterThan(plain.seen.length);

  // From any offset, even one inside an aborted transaction.
  for (const [log, start] of [
    [logs[1], 1],
    [logs[2], 5],
    [logs[3], 9],
    [compacted, 0],
  ] as const) {
    const reconsumer = instance.app.get(Reconsumer);
    const subscription = instance.app.get(Inbox).subscriptions.get(log.name);
    const planned = await reconsumer.plan(subscription, { from: 0 });
    const ranges = planned.map((it) => ({ ...it, start }));
    log.jobs.length = log.seen.length = 0;

    await reconsumer.run(subscription, ranges, new AbortController().signal, () => {});
    await idle();

    const expected = await readByKcat(log.name);
    expect(linesOf(log)).toEqual(expected.filter((it) => Number(it.split(' ')[1]) >= start));
  }
});
