// Atomic: a message goes out if and only if its transaction commits, in order for its key.
import { defineTopic } from '@app/platform/topic';
import { createHash } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { Hints } from '../../../libs/platform/src/jobs/enqueue/hints.js';
import { unique } from '../../support/service.js';
import { on, stepJob } from '../jobs/support.js';
import {
  countRows,
  firstOccurrences,
  metric,
  outsider,
  range,
  startReady,
  Step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
/** Text that compression makes little smaller. */
const noise = (length: number) =>
  createHash('shake256', { outputLength: length }).digest('base64').slice(0, length);

test('only what commits is published, as plain JSON with CloudEvents headers', async () => {
  const topic = defineTopic(unique('steps'), {
    schema: Step.nullable(),
    key: (it) => it.key,
    partitions: 1,
  });
  const service = await testService({ publishes: [topic] });
  const { dataSource, outbox } = await startReady(service);
  const longKey = 'k'.repeat(5000);

  const rolledBack = dataSource.transaction(async (tx) => {
    await outbox.publish(tx, topic, { key: longKey, n: 0 });
    throw new Error('changed my mind');
  });
  await expect(rolledBack).rejects.toThrow('changed my mind');
  const id = await dataSource.transaction(async (tx) => {
    const published = await outbox.publish(tx, topic, {
      key: longKey,
      n: 1,
      secret: 'not in the contract',
    });
    await outbox.tombstone(tx, topic, longKey);
    return published;
  });

  const messages = await kafka.read(topic.name);
  await expect.poll(() => messages.at(-1)?.value).toBeNull();
  const own = messages.filter(({ value }) => value !== null);
  expect(firstOccurrences(own, longKey)).toEqual([1]);
  expect(JSON.parse(own[0].value)).toEqual({ key: longKey, n: 1 });
  expect(
    Object.fromEntries(
      Object.entries(own[0].headers).map(([name, it]) => [name, `${it as string}`]),
    ),
  ).toEqual({
    ce_specversion: '1.0',
    ce_id: id,
    ce_source: service.name,
    ce_type: topic.name,
    ce_time: expect.stringMatching(/^\d{4}-.*Z$/),
    'content-type': 'application/json',
  });
});

test('publish refuses at once what Kafka or a consumer would refuse later', async () => {
  const topic = stepTopic();
  const { dataSource, outbox } = await (await testService({ publishes: [topic] })).start();
  const publish = (to, message) => dataSource.transaction((tx) => outbox.publish(tx, to, message));

  await expect(publish(topic, { key: 'a', n: 1, note: 'x'.repeat(1_000_000) })).rejects.toThrow(
    'it has 1000027 bytes, and the limit is 1000000',
  );
  await expect(publish(topic, { key: 'a', n: '1' })).rejects.toThrow(/n: .*expected number/);
  await expect(publish(topic, { key: '', n: 1 })).rejects.toThrow(/must be text of 1 to/);
  await expect(dataSource.transaction((tx) => outbox.tombstone(tx, topic, 'a'))).rejects.toThrow(
    '.nullable() to publish a tombstone',
  );
  await expect(publish(stepTopic(), { key: 'a', n: 1 })).rejects.toThrow(
    /Add topic .* to "publishes"/,
  );
  await expect(outbox.publish(dataSource.manager, topic, { key: 'a', n: 1 })).rejects.toThrow(
    /needs an open transaction/,
  );
});

test('messages that together pass the size limit of a request go out in order', async () => {
  const topic = stepTopic(1);
  const instance = await startReady(await testService({ publishes: [topic] }));
  const { dataSource, outbox } = instance;

  await dataSource.transaction(async (tx) => {
    for (const n of range(8)) {
      await outbox.publish(tx, topic, {
        key: 'a',
        n,
        note: noise(n === 4 ? 999_970 : 400_000),
      });
    }
  });

  const messages = await kafka.read(topic.name);
  await expect.poll(() => firstOccurrences(messages, 'a')).toEqual(range(8));
  // A batch is split only after the broker has refused it.
  expect(await metric(instance, 'waybill_jobs_total', { outcome: 'split' })).toBe(0);
});

test('a message that the broker refuses holds up its own key alone, and is kept', async () => {
  const topic = stepTopic(1);
  await kafka.createTopic(topic.name, 1, { 'max.message.bytes': '5000' });
  const instance = await startReady(await testService({ publishes: [topic] }));

  await instance.dataSource.transaction(async (tx) => {
    await instance.outbox.publish(tx, topic, { key: 'big', n: 0, note: noise(10_000) });
    await instance.outbox.publish(tx, topic, { key: 'big', n: 1 });
    for (const n of range(5)) await instance.outbox.publish(tx, topic, { key: 'small', n });
  });

  const messages = await kafka.read(topic.name);
  await expect.poll(() => firstOccurrences(messages, 'small')).toEqual(range(5));
  await expect.poll(() => countRows(instance, 'job')).toBe(2);
  const errors = () => instance.dataSource.query('SELECT error FROM waybill.job ORDER BY seq');
  await expect
    .poll(errors)
    .toEqual([{ error: expect.stringMatching(/larger than the max/) }, { error: null }]);
  expect(firstOccurrences(messages, 'big')).toEqual([]);
});

test('only the messages of a job that is behind may wait for company', async () => {
  const topic = stepTopic();
  const Late = stepJob();
  const handler = on(Late, (step, job) =>
    job.transaction((tx) => {
      // As if the handler had made a slow call.
      const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 7_200_000);
      return outbox.publish(tx, topic, step).finally(() => clock.mockRestore());
    }),
  );
  const service = await testService({ publishes: [topic], controllers: [handler] });
  const { app, dataSource, outbox, jobs } = await startReady(service);
  const hints = vi.spyOn(app.get(Hints).receiver, 'hint');
  const patienceOf = (key: string) =>
    hints.mock.calls.find(([it]) => it.group === key && it.type.startsWith('publish:'))?.[0]
      .patienceMs;

  await dataSource.transaction((tx) => outbox.publish(tx, topic, { key: 'request', n: 0 }));
  for (const [key, age] of Object.entries({ slow: '-1h', behind: '1h' })) {
    await dataSource.query(
      `ALTER TABLE waybill.job ALTER created_at SET DEFAULT now() - interval '${age}'`,
    );
    await dataSource.transaction((tx) => jobs.enqueue(tx, Late, { key, n: 0 }));
    await expect.poll(() => patienceOf(key)).toBeDefined();
  }

  const messages = await kafka.read(topic.name);
  await expect.poll(() => firstOccurrences(messages, 'behind')).toEqual([0]);
  expect(['request', 'slow', 'behind'].map((key) => Math.max(0, patienceOf(key)))).toEqual([
    0, 0, 100,
  ]);
});
