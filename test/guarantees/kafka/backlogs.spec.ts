// Isolated: no key's or topic's backlog holds up the others. Only the storage limit pauses a consumer.
import { defineTopic } from '@app/platform/topic';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Backlog } from '../../../libs/platform/src/jobs/upkeep/backlog.js';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import { Topics } from '../../../libs/platform/src/kafka/topics.js';
import { unique } from '../../support/service.js';
import {
  countRows,
  health,
  metric,
  outsider,
  range,
  recorder,
  startReady,
  Step,
  step,
  stepTopic,
  testService,
} from './support.js';

const kafka = outsider();
const steps = (key: string, count: number) => range(count).map((n) => step(key, n));

test('other keys run beside 130,000 messages of one healthy key', async () => {
  const topic = stepTopic(1);
  const { controller, of } = recorder(topic, () => sleep(5));
  const instance = await startReady(await testService({ controllers: [controller] }));
  await instance.dataSource.query(`
    INSERT INTO waybill.job (id, origin, queue, group_key, type, payload)
    SELECT gen_random_uuid(), 0, 'default', 'hot', 'message:${topic.name}', '{"key":"hot","n":0}'
    FROM generate_series(1, 130000)`);
  await instance.app.get(Backlog).step();

  // A consumer looks at the count after each store.
  for (const n of range(3)) {
    await kafka.send(topic.name, [step(`other${n}`, n)]);
    await expect.poll(() => of(`other${n}`)).toEqual([n]);
  }
  expect(await countRows(instance, 'job')).toBeGreaterThan(110_000);
});

test('at the storage limit, where a large job counts as several, Kafka holds the rest', async () => {
  const topic = stepTopic(1);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { controller, of } = recorder(topic, () => released);
  const env = { INBOX_STORAGE_LIMIT: '50' };
  const instance = await startReady(await testService({ controllers: [controller], env }));
  const large = { value: JSON.stringify({ key: 'a', n: 40, note: 'x'.repeat(20_000) }) };

  await kafka.send(topic.name, [...steps('a', 40), step('a', 40, large)]);
  await expect.poll(() => metric(instance, 'waybill_consumer_paused')).toBe(1);
  await kafka.send(topic.name, [step('a', 41)]);
  // The next count is a second or two away: time enough for a fetch, were it not paused.
  await expect.poll(() => metric(instance, 'waybill_job_oldest_seconds')).toBeGreaterThan(1.5);
  expect(await countRows(instance, 'job')).toBe(41);
  expect(await health(instance)).toMatchObject({
    status: 'degraded',
    checks: { [`consumer ${topic.name}`]: 'paused at INBOX_STORAGE_LIMIT' },
  });

  release();
  await expect.poll(() => of('a')).toEqual(range(42));
});

test('topics that are behind wait for a turn and then take little, and a quiet one passes them', async () => {
  const busy = range(9).map(() => stepTopic(1));
  const quietTopic = stepTopic(1);
  const quiet = recorder(quietTopic);
  const dropping = busy.map((topic) => recorder(topic, undefined, { filter: () => false }));
  const controllers = [...dropping, quiet].map((it) => it.controller);
  const instance = await startReady(await testService({ controllers }));
  const inbox = instance.app.get(Inbox);
  const store = vi.spyOn(inbox, 'store');
  const sizes = () => store.mock.calls.map(([, messages]) => messages.length);
  // As three topics would whose backlogs never end.
  const turns = await Promise.all(range(3).map(() => inbox.room.busy.take()));
  const renewing = setInterval(() => turns.forEach((turn) => turn.renew()), 50);
  onTestFinished(() => clearInterval(renewing));

  await Promise.all(busy.map(({ name }) => kafka.send(name, steps(name, 2000))));
  await expect.poll(() => inbox.room.share).toBe(3 / 12);
  await kafka.send(quietTopic.name, [step('quiet', 0)]);
  await expect.poll(() => quiet.of('quiet')).toEqual([0]);
  expect(sizes()).toEqual([1]);

  clearInterval(renewing);
  for (const turn of turns) turn.end();
  await expect.poll(() => sizes().reduce((sum, size) => sum + size)).toBe(1 + 9 * 2000);
  expect(sizes()[1]).toBeLessThan(2000);
});

/** Topics that each hold `count` messages of one key, whose handlers wait for the end of the test. */
async function backlogs(topics: number, count: number) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const filled = await Promise.all(
    range(topics).map(async () => {
      const topic = stepTopic(1);
      await kafka.createTopic(topic.name, 1);
      await kafka.send(topic.name, steps(topic.name, count));
      return { name: topic.name, ...recorder(topic, () => released) };
    }),
  );
  return { filled, controllers: filled.map((it) => it.controller), release };
}

test('stores that hang leave room for jobs and quiet topics, and a registry that is down holds no turn', async () => {
  const { filled, controllers, release } = await backlogs(7, 200);
  const undecodable = await Promise.all(
    range(4).map(async () => {
      const topic = defineTopic(unique('avro'), {
        schema: Step,
        key: ({ key }) => key,
        format: 'avro',
      });
      await kafka.createTopic(topic.name, 1);
      const value = Buffer.from([0, 0, 0, 0, 1, 0]);
      await kafka.send(
        topic.name,
        range(200).map(() => ({ value })),
      );
      return recorder(topic).controller;
    }),
  );
  const quietTopic = stepTopic(1);
  const quiet = recorder(quietTopic);
  const service = await testService({
    controllers: [...undecodable, ...controllers, quiet.controller],
    env: { SCHEMA_REGISTRY_URL: await brokenRegistry() },
  });
  const locker = new pg.Client(service.databaseUrl);
  await locker.connect();
  onTestFinished(() => locker.end().then(release));
  // Each topic's stores wait for a lock of its own, and not for the first of the hour.
  await locker.query(`
    UPDATE waybill.inbox_generation SET sent_until = 'infinity';
    CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.group_key)); RETURN NEW; END';
    CREATE TRIGGER hang BEFORE INSERT ON waybill.job FOR EACH ROW EXECUTE FUNCTION hang()`);
  const names = filled.map(({ name }) => name);
  const lock = (how: string, topics: string[]) =>
    locker.query(`SELECT pg_advisory_${how}(hashtext(it)) FROM unnest($1::text[]) AS it`, [topics]);
  await lock('lock', names);
  const instance = await service.start();

  const hanging = `
    SELECT count(*)::int FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
  let most = 0;
  const mostHanging = async () =>
    (most = Math.max(most, (await locker.query(hanging)).rows[0].count));
  await expect.poll(mostHanging).toBeGreaterThanOrEqual(3);
  await expect.poll(() => instance.app.get(Topics).isReady(quietTopic.name)).toBe(true);
  await kafka.send(quietTopic.name, [step('quiet', 0)]);
  await expect.poll(() => mostHanging().then(() => quiet.of('quiet'))).toEqual([0]);
  expect(most).toBe(3);

  await lock('unlock', names.slice(2));
  await expect.poll(() => countRows(instance, 'job')).toBe(5 * 200);
});

async function brokenRegistry() {
  const server = createServer((_, response) => response.writeHead(503).end()).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
