// Restate's server reads the topic, and calls a virtual object for each key. The work is stock Nest's.
import { createEndpointHandler, object, type ObjectContext } from '@restatedev/restate-sdk';
import kafkajs from 'kafkajs';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http2';
import { createRequire } from 'node:module';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { DataSource } from 'typeorm';
import { Child } from '../../../libs/cli/src/stack/child.js';
import { freePort, LOOPBACK } from '../../../libs/cli/src/stack/ports.js';
import { type Job, UPDATE_ROW } from '../work.js';
import { compete, databaseUrl, hasRecorded, record, settings } from './shared.js';

const { name, input, output, invocations } = settings;
const brokers = process.env.KAFKA_BROKERS!.split(',');

const db = await new DataSource({ type: 'postgres', url: databaseUrl, poolSize: 20 }).initialize();
const producer = new kafkajs.Kafka({
  brokers,
  connectionTimeout: 10_000,
  socketFactory: ({ host, port, onConnect }) => connect({ host, port, noDelay: true }, onConnect),
}).producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
await producer.connect();

const forward = object({
  name: 'Forward',
  handlers: {
    // With no `ctx.run`, which is faster, and repeats both steps after a failure.
    async handle(_: ObjectContext, job: Job) {
      if (!hasRecorded(job)) record(job);
      await db.transaction((tx) => tx.query(UPDATE_ROW, [job.id]));
      const messages = [{ key: job.group, value: JSON.stringify(job) }];
      await producer.send({ topic: output, messages });
    },
  },
});
const endpoint = createServer(createEndpointHandler({ services: [forward], logger: () => {} }));
await once(endpoint.listen(0, LOOPBACK), 'listening');

const [node, admin, ingress] = [await freePort(), await freePort(), await freePort()];
const directory = join(import.meta.dirname, name);
const CONFIG = `
  base-dir = "${directory}"
  disable-telemetry = true
  listen-mode = "tcp"
  bind-address = "${LOOPBACK}:${node}"
  advertised-address = "http://${LOOPBACK}:${node}"
  default-num-partitions = 2
  default-journal-retention = "0s"
  log-filter = "warn"

  [worker.invoker]
  concurrent-invocations-limit = ${invocations}

  [admin]
  bind-address = "${LOOPBACK}:${admin}"

  [ingress]
  bind-address = "${LOOPBACK}:${ingress}"

  [[ingress.kafka-clusters]]
  name = "bench"
  brokers = ${JSON.stringify(brokers.map((it) => `PLAINTEXT://${it}`))}`;

/** Tells whether the server has taken it, which it does only once it is up. */
async function post(path: string, body: object) {
  const response = await fetch(`http://${LOOPBACK}:${admin}/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  if (response && !response.ok) console.error(await response.text());
  return response?.ok === true;
}

async function start() {
  const configFile = join(directory, 'restate.toml');
  await mkdir(directory);
  await writeFile(configFile, CONFIG);
  const program = `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
  const server = new Child(createRequire(import.meta.url).resolve(program), ['-c', configFile], {
    name: 'Restate',
    output: console.error,
  });
  const uri = `http://${LOOPBACK}:${(endpoint.address() as AddressInfo).port}`;
  await server.waitUntil(() => post('deployments', { uri }));
  await server.waitUntil(() =>
    post('subscriptions', {
      source: `kafka://bench/${input}`,
      sink: 'service://Forward/handle',
      options: { 'group.id': `${name}-${input}-consumer-group`, 'auto.offset.reset': 'earliest' },
    }),
  );
}

compete({ start });
