// What a service does when it cannot reach Kafka, and how it reaches servers that are secured.
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { defineJob, OnJob } from '@app/platform/jobs';
import { chown } from 'node:fs/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { postgresAccount, PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import type { TcpProxy } from '../../support/tcp-proxy.js';
import { startSecuredBroker } from './secured-broker.js';
import { testSigningIn } from './signing-in.js';
import {
  firstOccurrences,
  health,
  outsider,
  range,
  SHORT_SESSION,
  startReady,
  Step,
  stepTopic,
  testService,
} from './support.js';

let cluster: Awaited<ReturnType<typeof startSecuredBroker>>;
let proxy: TcpProxy;
const file = (name: string) => cluster.file(name);

beforeAll(async () => {
  cluster = await startSecuredBroker();
  proxy = cluster.proxy;
});

afterAll(() => cluster.close());

test('an instance that loses Kafka but not Postgres gives its origins to the others', async () => {
  onTestFinished(() => proxy.restore());
  const topic = stepTopic();
  const service = await testService({ publishes: [topic], env: SHORT_SESSION });
  const connected = await startReady(service, { KAFKA_BROKERS: cluster.address });
  const cutOff = await startReady(service, { KAFKA_BROKERS: `127.0.0.1:${proxy.port}` });
  const loads = () => [connected.origins().length, cutOff.origins().length];
  await expect.poll(loads).toEqual([50, 50]);

  proxy.stall();
  await cutOff.dataSource.transaction(async (tx) => {
    for (const key of range(50)) await cutOff.outbox.publish(tx, topic, { key: `k${key}`, n: 1 });
  });
  await expect.poll(loads).toEqual([100, 0]);
  const messages = await outsider(cluster.address).read(topic.name);
  await expect.poll(() => new Set(messages.map(({ key }) => String(key))).size).toBe(50);

  proxy.restore();
  await expect.poll(loads).toEqual([50, 50]);
});

test('with Kafka down from the start, jobs run and messages go out later, in order', async () => {
  onTestFinished(() => proxy.restore());
  const topic = stepTopic();
  const Note = defineJob('note', { schema: Step, group: ({ key }) => key });
  const noted = [];

  @Controller()
  class Notes {
    @OnJob(Note)
    note(@Payload() { n }) {
      noted.push(n);
    }
  }
  proxy.cut();
  const service = await testService({ controllers: [Notes], publishes: [topic] });
  const instance = await service.start({ KAFKA_BROKERS: `127.0.0.1:${proxy.port}` });
  for (const n of range(20)) {
    await instance.dataSource.transaction(async (tx) => {
      await instance.outbox.publish(tx, topic, { key: 'a', n });
      await instance.jobs.enqueue(tx, Note, { key: 'a', n });
    });
  }
  await expect.poll(() => noted).toEqual(range(20));
  expect((await health(instance)).status).toBe('degraded');

  proxy.restore();
  await expect.poll(() => health(instance)).toMatchObject({ status: 'ok' });
  const messages = await outsider(cluster.address).read(topic.name);
  await expect.poll(() => firstOccurrences(messages, 'a')).toEqual(range(20));
});

testSigningIn(() => cluster);

test('Postgres over TLS works by DATABASE_URL, on all connections, and is verified', async () => {
  const account = await postgresAccount();
  if (account) await chown(file('key.pem'), account.uid, account.gid);
  const settings = { ssl: 'on', ssl_cert_file: file('cert.pem'), ssl_key_file: file('key.pem') };
  const postgres = new PostgresServer({
    directory: file('postgres'),
    port: await freePort(),
    settings,
  });
  onTestFinished(() => postgres.kill());
  await postgres.start();
  const service = await testService({});
  const url = `${postgres.address}?sslmode=verify-full`.replace('127.0.0.1', 'localhost');

  await expect(service.start({ DATABASE_URL: url })).rejects.toThrow(/self-signed certificate/);

  const instance = await service.start({
    DATABASE_URL: `${url}&sslrootcert=${encodeURIComponent(file('cert.pem'))}`,
  });
  const connections = () =>
    instance.dataSource.query(`
      SELECT DISTINCT application_name AS name, ssl FROM pg_stat_activity JOIN pg_stat_ssl USING (pid)
      WHERE application_name LIKE 'waybill%' AND application_name <> 'waybill stand-in'
      ORDER BY 1`);
  const purposes = ['leases', 'library', 'notifications', 'service'];
  await expect
    .poll(connections)
    .toEqual(purposes.map((it) => ({ name: `waybill ${it}`, ssl: true })));
});
