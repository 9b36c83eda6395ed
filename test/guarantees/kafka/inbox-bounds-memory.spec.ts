// Nothing lost: a batch that is too large to unpack is kept, and its topic goes on.
import { Operator } from '@app/platform/ops';
import { expect, test, vi } from 'vitest';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import {
  countRows,
  metric,
  outsider,
  range,
  recorder,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
const note = 'x'.repeat(100_000);
const large = (key: string, n: number) => ({ key, value: JSON.stringify({ key, n, note }) });

test('a batch past INBOX_BATCH_LIMIT is one dead letter, whose replay works once the limit is raised', async () => {
  const logs = ['gzip', 'snappy', 'lz4', 'zstd'].map((codec) => {
    const topic = stepTopic(1);
    return { codec, name: topic.name, ...recorder(topic) };
  });
  const fill = async ({ name, codec }) => {
    await kafka.createTopic(name, 1, { 'compression.type': codec });
    await kafka.send(
      name,
      range(2).map((n) => large('a', n)),
    );
    await kafka.send(
      name,
      range(4).map((n) => large('b', n)),
    );
    await kafka.send(name, [step('a', 2)]);
  };
  await Promise.all(logs.map(fill));
  const service = await testService({ controllers: logs.map((it) => it.controller) });
  const first = await startReady(service, { INBOX_BATCH_LIMIT: '300000' });

  for (const { of } of logs) await expect.poll(() => of('a')).toEqual([0, 1, 2]);
  const error =
    'The batch with offsets 2 to 5 of partition 0 is kept whole. ' +
    'It does not unpack within INBOX_BATCH_LIMIT, 300000 bytes';
  const replay = ({ app }) => app.get(Operator).replay({ error }, 'test');
  expect(await metric(first, 'waybill_messages_received_total', { outcome: 'dead' })).toBe(4);
  expect(await replay(first)).toEqual({ changed: 0, refused: 4, reason: error });
  await expect.poll(() => countRows(first, 'job')).toBe(0);
  await first.stop();

  const second = await startReady(service);
  expect(await replay(second)).toEqual({ changed: 4, refused: 0 });
  for (const { of } of logs) await expect.poll(() => of('b')).toEqual(range(4));
  expect(logs[0].jobs.at(-1).source).toMatchObject({ offset: '5', key: 'b' });
  expect(await countRows(second, 'dead_job')).toBe(0);
});

test('a well-compressed fetch is stored 4 MB at a time, and stops at the storage limit', async () => {
  const topic = stepTopic(1);
  await kafka.createTopic(topic.name, 1, { 'compression.type': 'zstd' });
  for (const batch of range(10)) {
    await kafka.send(
      topic.name,
      range(10).map((n) => large('a', batch * 10 + n)),
    );
  }
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { controller, of } = recorder(topic, () => released);
  const store = vi.spyOn(Inbox.prototype, 'store');
  // Each of these counts as 50.
  const env = { INBOX_STORAGE_LIMIT: '3500' };
  const service = await testService({ controllers: [controller], env });
  await service.start();

  await expect.poll(() => kafka.committed(service.name, topic.name)).toBe(78);
  release();

  await expect.poll(() => of('a')).toEqual(range(100));
  expect(store.mock.calls.map(([, messages]) => messages.length)).toEqual([39, 39, 22]);
});
