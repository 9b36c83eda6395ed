// History links a message to its consumers across Kafka, and leaves the value there.
import { withContext } from '@app/platform/app';
import { joinPages } from '@app/platform/tooling/history';
import { expect, test } from 'vitest';
import { hang, on, startService, stepJob, steps, testDatabase } from '../jobs/support.js';
import {
  outsider,
  recorder,
  SKIP_INVALID,
  startReady,
  step,
  stepTopic,
  testService,
} from './support.js';

async function ask({ app }, route: string, body: object) {
  const response = await fetch(`${await app.getUrl()}/ops/${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  return JSON.parse(await response.text());
}

const page = (instance, text: string, more = {}) =>
  ask(instance, 'history', { text, by: ['group', 'correlation', 'id'], limit: 100, ...more });

const timeline = async (instances: object, text: string) => {
  const asking = Object.entries(instances).map(async ([name, it]) => [name, await page(it, text)]);
  return joinPages((await Promise.all(asking)) as never).entries;
};

test('a message is marked until its consumer has read it, and then is the cause of its job', async () => {
  const topic = stepTopic(1);
  const env = { KAFKA_PREFIX: 'staging.' };
  const sender = await startReady(await testService({ publishes: [topic], env }));
  const { controller } = recorder(topic, undefined, { filter: ({ value }) => value.n !== 2 });
  const publish = (n: number) =>
    sender.dataSource.transaction((tx) => sender.outbox.publish(tx, topic, { key: 'a', n }));
  const ids = await withContext({ 'x-correlation-id': 'call 7' }, async () => [
    await publish(1),
    await publish(2),
  ]);
  // It has the handler, but does not read Kafka.
  const stopped = await (await testDatabase()).start({ controllers: [controller] });

  const sent = ids.map((id, offset) => ({
    id,
    outcome: 'done',
    message: { partition: 0, offset },
  }));
  await expect
    .poll(() => timeline({ sender, stopped }, 'a'))
    .toMatchObject(sent.map((it) => ({ ...it, unreadBy: ['stopped'] })));

  const reader = await startReady(await testService({ controllers: [controller], env }));
  const marks = async () => (await timeline({ sender, reader }, 'a')).map((it) => it.unreadBy);
  // The one that the filter drops has been read too.
  await expect.poll(marks).toEqual([undefined, undefined, undefined]);
  await expect
    .poll(() => timeline({ sender, reader }, 'call 7'))
    .toMatchObject([...sent, { service: 'reader', group: 'a', outcome: 'done', cause: ids[0] }]);
  expect(await ask(reader, 'history/links', { causes: ids })).toMatchObject([{ cause: ids[0] }]);
  expect(await ask(sender, 'history/value', { id: ids[1] })).toEqual({
    value: '{"key":"a","n":2}',
    encoding: 'utf8',
  });
});

test('refusals are counted for the group that they name, and values are read until they expire', async () => {
  const topic = stepTopic(1);
  const { controller } = recorder(topic, undefined, { ...SKIP_INVALID, group: ({ key }) => key });
  const reader = await startReady(await testService({ controllers: [controller] }));
  const kafka = outsider();
  await kafka.send(topic.name, [
    step('a ', 1, { headers: { ce_id: 'not a UUID' } }),
    { key: null, value: '{"key":"a ","n":"two"}' },
    { key: 'a ', value: Buffer.from([0xff]) },
  ]);
  const ended = async () => (await page(reader, 'a ')).entries.filter((it) => !it.isStored);
  await expect.poll(ended).toHaveLength(3);

  const entries = (await ended()).sort((a, b) => a.message.offset - b.message.offset);
  expect(entries).toMatchObject([{ cause: null }, { outcome: 'refused' }, { outcome: 'refused' }]);
  expect(await ask(reader, 'history/failures', { groups: ['a ', 'a'] })).toMatchObject([
    { group: 'a ', outcome: 'refused', count: 2 },
  ]);
  const values = () => Promise.all(entries.map(({ id }) => ask(reader, 'history/value', { id })));
  const last = { value: '/w==', encoding: 'base64' };
  expect(await values()).toMatchObject([{ value: '{"key":"a ","n":1}' }, {}, last]);

  await kafka.admin(async (admin) => {
    await admin.fetchTopicMetadata({ topics: [topic.name] });
    const partitions = [{ partition: 0, offset: '2' }];
    await admin.deleteTopicRecords({ topic: topic.name, partitions });
  });
  const gone = { gone: expect.stringContaining('expired') };
  expect(await values()).toEqual([gone, gone, last]);

  // A dead letter is still found when its entry has been forgotten.
  await reader.dataSource.query('DELETE FROM waybill.history');
  expect((await page(reader, entries[1].id)).entries).toMatchObject([{ outcome: 'refused' }]);
  expect(await ask(reader, 'history/failures', { groups: ['a '] })).toMatchObject([{ count: 2 }]);
});

test("a blocked job is listed however many wait in its key's other queues", async () => {
  const [Slow, Stuck] = [stepJob({}, 'slow', 'a'), stepJob({ attempts: 1 }, 'stuck', 'b')];
  const instance = await startService([on(Slow, hang), on(Stuck, () => Promise.reject('No'))]);
  await instance.enqueue(Slow, steps('key', 150));
  await instance.enqueue(Stuck, steps('key', 1));

  await expect
    .poll(() => page(instance, 'key', { failuresOnly: true }))
    .toMatchObject({ entries: [{ type: 'stuck', outcome: 'blocked' }] });
});
