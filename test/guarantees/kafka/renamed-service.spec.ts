// Nothing lost, and once in the database: a service that gets a new name and keeps its `id`.
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { RetryLater } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { expect, test } from 'vitest';
import { unique } from '../../support/service.js';
import { countRows, outsider, range, startReady, step, stepTopic, testService } from './support.js';

const kafka = outsider();
const SMALL = { KAFKA_HEARTBEAT_INTERVAL: '100ms' };

test('a renamed service runs beside its old self, and goes on where that stops', async () => {
  const [topic, onward] = [stepTopic(), stepTopic()];
  const keys = range(8).map(String);
  let isHeld = true;

  @Controller()
  class Ledger {
    constructor(private readonly outbox: Outbox) {}

    @OnMessage(topic)
    async apply(@Payload() { key, n }, @Ctx() job) {
      if (key === 'waiting' && isHeld) throw new RetryLater('50ms');
      await job.transaction(async (tx) => {
        await tx.query('INSERT INTO applied (key, n) VALUES ($1, $2)', [key, n]);
        await this.outbox.publish(tx, onward, { key, n });
      });
    }
  }
  const code = { controllers: [Ledger], publishes: [onward] };
  const old = await testService(code);
  const name = unique('renamed');
  const renamed = await testService({ ...code, name, id: old.name });
  const env = { ...SMALL, DATABASE_URL: old.databaseUrl };
  const send = (n: number, to = keys) =>
    kafka.send(
      topic.name,
      to.map((key) => step(key, n)),
    );

  const first = await startReady(old, env);
  await first.dataSource.query('CREATE TABLE applied (seq serial, key text, n int)');
  await send(0, [...keys, 'waiting']);
  await expect.poll(() => kafka.committed(old.name, topic.name)).toBe(keys.length + 1);
  // As after INBOX_RETENTION: only the group's position now keeps these from being handled again.
  await first.dataSource.query('DELETE FROM waybill.inbox_key');

  const [second] = await Promise.all([startReady(renamed, env), send(1)]);
  await expect.poll(() => [first, second].map((it) => it.origins().length)).toEqual([50, 50]);
  await send(2);
  await Promise.all([first.stop(), send(3)]);
  isHeld = false;
  await send(4);

  const applied = () =>
    second.dataSource.query(
      'SELECT key, array_agg(n ORDER BY seq) AS ns FROM applied GROUP BY 1 ORDER BY 1',
    );
  await expect
    .poll(applied)
    .toEqual([...keys.map((key) => ({ key, ns: range(5) })), { key: 'waiting', ns: [0] }]);
  await expect.poll(() => countRows(second, 'job')).toBe(0);

  // An inbox knows a repeat by its source and id, whichever instance sends it again.
  const sent = await kafka.read(onward.name);
  await expect.poll(() => sent.length).toBeGreaterThanOrEqual(keys.length * 5 + 1);
  expect(new Set(sent.map(({ headers }) => String(headers.ce_source)))).toEqual(
    new Set([old.name]),
  );
  const { groups } = await kafka.admin((it) => it.listGroups());
  expect(groups.filter(({ groupId }) => groupId.startsWith(name))).toEqual([]);
  expect(
    await second.dataSource.query('SELECT consumer_group FROM waybill.consumer_place'),
  ).toEqual([{ consumer_group: `${old.name}-${topic.name}-consumer-group` }]);
});

test('a new name with no id is refused the database, and is told what to write', async () => {
  const [old, renamed] = [await testService({}), await testService({})];
  await (await old.start()).stop();

  await expect(renamed.start({ DATABASE_URL: old.databaseUrl })).rejects.toThrow(
    `id: '${old.name}'`,
  );
});
