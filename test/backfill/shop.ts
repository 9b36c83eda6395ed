import { execaNode } from 'execa';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { Child } from '../../libs/cli/src/stack/child.js';
import { createDatabases, databaseUrl } from '../../libs/cli/src/stack/databases.js';
import { freeKafkaNodes, KafkaCluster } from '../../libs/cli/src/stack/kafka-cluster.js';
import { freePort, isListening } from '../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../libs/cli/src/stack/postgres-server.js';
import { buildOutsideWorkspace } from '../../libs/cli/src/testing/test-stack.js';
import { Instance } from '../chaos/instance.js';
import { bundle } from '../support/bundle.js';

const SERVICES = ['catalog', 'search'] as const;
type Service = (typeof SERVICES)[number];

/** A broker, Postgres, a gateway, and places for two instances of each service, on default settings. */
export async function startShop(directory: string) {
  const kafka = new KafkaCluster({
    directory: join(directory, 'kafka'),
    nodes: await freeKafkaNodes(1),
  });
  const postgres = new PostgresServer({
    directory: join(directory, 'postgres'),
    port: await freePort(),
  });
  const mains = SERVICES.map((name) => [name, `./test/backfill/services/${name}.ts`]);
  const gatewayDirectory = join(directory, 'gateway');
  await mkdir(gatewayDirectory);
  await Promise.all([
    kafka.start(),
    postgres.start(),
    bundle(Object.fromEntries(mains), directory),
    buildOutsideWorkspace(['gateway'], gatewayDirectory),
  ]);
  await createDatabases(postgres.address, [...SERVICES]);

  const instancesOf = async (service: Service) => {
    const env = {
      DATABASE_URL: databaseUrl(postgres.address, service),
      KAFKA_BROKERS: kafka.address,
    };
    const ports = [await freePort(), await freePort()];
    return ports.map((port, index) => new Instance({ service, index, port, directory, env }));
  };
  const instances = { catalog: await instancesOf('catalog'), search: await instancesOf('search') };

  const listed = SERVICES.map((name) => [name, { port: +new URL(instances[name][0].url).port }]);
  await writeFile(
    join(gatewayDirectory, 'services.json'),
    JSON.stringify(Object.fromEntries(listed)),
  );
  const urlsOf = (name: Service) => instances[name].map(({ url }) => url).join();
  const port = await freePort();
  const gateway = new Child(process.execPath, ['apps/gateway/main.js'], {
    name: 'gateway',
    cwd: gatewayDirectory,
    env: {
      PORT: `${port}`,
      AUTH_MODE: 'open',
      CATALOG_URL: urlsOf('catalog'),
      SEARCH_URL: urlsOf('search'),
    },
    output: join(directory, 'gateway.log'),
  });
  await gateway.waitUntil(() => isListening(port));

  const pools = new Map(
    SERVICES.map((name) => [
      name,
      new pg.Pool({ connectionString: databaseUrl(postgres.address, name) }).on('error', () => {}),
    ]),
  );
  return {
    instances,
    query: async (service: Service, text: string, values?: unknown[]) =>
      (await pools.get(service).query(text, values)).rows,
    waybill: (...args: string[]) =>
      execaNode('libs/cli/bin/waybill.js', [...args, '--url', `http://127.0.0.1:${port}`], {
        nodeOptions: [],
        stdio: 'inherit',
        reject: false,
      }),
  };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;
