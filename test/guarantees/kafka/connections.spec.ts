// What a service does when it cannot reach Kafka, and how it reaches servers that require TLS.
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { defineJob, OnJob } from '@app/platform/jobs';
import { execa } from 'execa';
import { chmod, chown, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freeKafkaNodes, KafkaCluster } from '../../../tools/stack/kafka-cluster.js';
import { freePort } from '../../../tools/stack/ports.js';
import { postgresAccount, PostgresServer } from '../../../tools/stack/postgres-server.js';
import { program } from '../../support/programs.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import {
  firstOccurrences,
  health,
  outsider,
  range,
  recorder,
  SHORT_SESSION,
  startReady,
  Step,
  stepTopic,
  testService,
} from './support.js';

let directory: string;
let cluster: KafkaCluster;
let proxy: TcpProxy;
let securePort: number;
const file = (name: string) => join(directory, name);

// One broker with two more listeners: one that is reached through a proxy, and one with SASL and TLS.
beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-connections-'));
  await chmod(directory, 0o755);
  const subject = [
    '-subj',
    '/CN=localhost',
    '-addext',
    'subjectAltName=DNS:localhost,IP:127.0.0.1',
  ];
  const output = ['-keyout', file('key.pem'), '-out', file('cert.pem')];
  await execa(await program('openssl'), [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    ...subject,
    ...output,
  ]);
  await writeFile(file('store.pem'), [
    await readFile(file('key.pem')),
    await readFile(file('cert.pem')),
  ]);

  const proxiedPort = await freePort();
  securePort = await freePort();
  proxy = await TcpProxy.start(proxiedPort);
  const listeners = (port: number) =>
    `PROXIED://127.0.0.1:${port},SECURE://127.0.0.1:${securePort}`;
  cluster = new KafkaCluster({
    directory,
    nodes: await freeKafkaNodes(1),
    configure: (defaults) => ({
      ...defaults,
      listeners: `${defaults.listeners},${listeners(proxiedPort)}`,
      'advertised.listeners': `${defaults['advertised.listeners']},${listeners(proxy.port)}`,
      'listener.security.protocol.map': `${defaults['listener.security.protocol.map']},PROXIED:PLAINTEXT,SECURE:SASL_SSL`,
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': file('store.pem'),
      'sasl.enabled.mechanisms': 'PLAIN',
      'listener.name.secure.plain.sasl.jaas.config':
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_service="secret";',
    }),
  });
  await cluster.start();
});

afterAll(async () => {
  await Promise.all([proxy.close(), cluster.kill()]);
  await rm(directory, { recursive: true });
});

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

test('Kafka over TLS with SASL works by settings, and a wrong one is named', async () => {
  const topic = stepTopic();
  const { controller, of } = recorder(topic);
  const env = {
    KAFKA_BROKERS: `127.0.0.1:${securePort}`,
    KAFKA_TLS: 'true',
    KAFKA_TLS_CA_FILE: file('cert.pem'),
    KAFKA_SASL_MECHANISM: 'plain',
    KAFKA_SASL_USERNAME: 'service',
    KAFKA_SASL_PASSWORD: 'secret',
  };
  const service = await testService({ controllers: [controller], publishes: [topic], env });

  for (const [mistake, problem] of [
    [{ KAFKA_SASL_PASSWORD: 'wrong' }, /Invalid username or password/],
    [{ KAFKA_TLS_CA_FILE: '' }, /self-signed certificate/],
  ] as const) {
    const refused = await service.start(mistake);
    await expect.poll(async () => (await health(refused)).checks.topics).toMatch(problem);
    await refused.stop();
  }

  const { dataSource, outbox } = await startReady(service);
  await dataSource.transaction((tx) => outbox.publish(tx, topic, { key: 'a', n: 1 }));
  await expect.poll(() => of('a')).toEqual([1]);
});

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
      WHERE application_name LIKE 'waybill%' ORDER BY 1`);
  const purposes = ['leases', 'library', 'notifications', 'service'];
  await expect
    .poll(connections)
    .toEqual(purposes.map((it) => ({ name: `waybill ${it}`, ssl: true })));
});
