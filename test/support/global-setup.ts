import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freeKafkaNodes, KafkaCluster } from '../../tools/stack/kafka-cluster.js';
import { freePort } from '../../tools/stack/ports.js';
import { PostgresServer } from '../../tools/stack/postgres-server.js';

export async function setup() {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  const kafka = process.env.KAFKA_BROKERS
    ? undefined
    : new KafkaCluster({ directory, nodes: await freeKafkaNodes(1) });
  const postgres = process.env.POSTGRES_URL
    ? undefined
    : new PostgresServer({ directory, port: await freePort() });
  await Promise.all([kafka?.start(), postgres?.start()]);
  if (kafka) process.env.KAFKA_BROKERS = kafka.address;
  if (postgres) process.env.POSTGRES_URL = postgres.address;
  return async () => {
    await Promise.all([kafka?.kill(), postgres?.kill()]);
    await rm(directory, { recursive: true, force: true });
  };
}
