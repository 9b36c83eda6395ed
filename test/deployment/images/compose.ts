// Does what `docker compose up` would, with Buildah. Compose itself reads the file, which needs no
// engine, so its anchors, variables and env files mean here what they mean there.
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { COMPOSE_FILE } from '../../../libs/cli/src/stack/docker-engine.js';
import { freeKafkaNodes, KafkaCluster } from '../../../libs/cli/src/stack/kafka-cluster.js';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import { program } from '../../support/programs.js';
import type { Buildah } from './buildah.js';
import { startContainer } from './container.js';
import { createNetwork, type Link } from './network.js';

/** These two run as processes of this machine, because their images cannot be pulled. */
const SERVERS = ['kafka', 'postgres'];

/** The services of the workspace at `root`, each with an `image`. `shell` is the user's variables. */
export async function readCompose(root: string, shell: object, profiles: string[] = []) {
  const { stdout } = await execa(
    await program('docker-compose'),
    [
      `--file=${COMPOSE_FILE}`,
      ...profiles.map((it) => `--profile=${it}`),
      'config',
      '--format=json',
    ],
    { cwd: root, env: { GATEWAY_HOST_PORT: String(await freePort()), ...shell }, extendEnv: false },
  );
  const { name: project, services } = JSON.parse(stdout);
  for (const name in services) services[name].image ??= `${project}-${name}`;
  return services as Record<string, any>;
}

/** Nothing runs before `start`, so `stop` can clear up after a start that fails. */
export function composeStack(buildah: Buildah, parent: string, services: Record<string, any>) {
  const containers: Record<string, Awaited<ReturnType<typeof startContainer>>> = {};
  const closers: (() => Promise<unknown>)[] = [];
  const names = Object.keys(services).filter((name) => !SERVERS.includes(name));
  const published: Link[] = names.flatMap((name) =>
    (services[name].ports ?? []).map((it) => ({ name, port: it.target, hostPort: +it.published })),
  );

  async function startServers(directory: string): Promise<Link[]> {
    const { environment } = services.kafka;
    const listener = environment.KAFKA_INTER_BROKER_LISTENER_NAME;
    const advertised = environment.KAFKA_ADVERTISED_LISTENERS.split(',').find((it) =>
      it.startsWith(`${listener}:`),
    );
    const [, name, port] = /\/\/(.+):(\d+)$/.exec(advertised)!;
    const [kafkaPort, postgresPort] = [await freePort(), await freePort()];
    const kafka = new KafkaCluster({
      directory: join(directory, 'kafka'),
      nodes: await freeKafkaNodes(1),
      configure: (own) => ({
        ...own,
        listeners: `${own.listeners},${listener}://127.0.0.1:${kafkaPort}`,
        'advertised.listeners': `${own['advertised.listeners']},${advertised}`,
        'listener.security.protocol.map': `${own['listener.security.protocol.map']},${listener}:PLAINTEXT`,
      }),
    });
    const postgres = new PostgresServer({
      directory: join(directory, 'postgres'),
      port: postgresPort,
    });
    closers.push(() => Promise.all([kafka.kill(), postgres.kill()]));
    await Promise.all([kafka.start(), postgres.start()]);
    return [
      { name: name!, port: Number(port), hostPort: kafkaPort },
      { name: 'postgres', port: services.postgres.ports[0].target, hostPort: postgresPort },
    ];
  }

  /** Starts each container once what it depends on is ready, and waits for the health checks. */
  async function start() {
    const directory = await mkdtemp(join(parent, 'stack-'));
    const servers = await startServers(directory);
    const network = await createNetwork(directory, Object.keys(services), { servers, published });
    closers.push(network.close);

    const steps = new Map<string, Promise<void>>();
    const once = (key: string, step: () => Promise<void>) =>
      steps.get(key) ?? steps.set(key, step()).get(key)!;
    const reach = (name: string, condition: string) =>
      once(`${name} ${condition}`, async () => {
        if (SERVERS.includes(name)) return;
        await launch(name);
        await containers[name]!.reach(condition);
      });
    const launch = (name: string) =>
      once(name, async () => {
        const needs = Object.entries<any>(services[name].depends_on ?? {});
        await Promise.all(needs.map(([other, { condition }]) => reach(other, condition)));
        containers[name] = await startContainer(buildah, network, name, services[name]);
      });
    await Promise.all(
      names.map((name) =>
        reach(name, services[name].healthcheck ? 'service_healthy' : 'service_started'),
      ),
    );
  }

  async function stop() {
    await Promise.all(Object.values(containers).map(({ child }) => child.kill()));
    for (const close of closers.splice(0).reverse()) await close();
  }

  const gatewayPort = published.find(({ name }) => name === 'gateway')!.hostPort;
  return { containers, gatewayUrl: `http://127.0.0.1:${gatewayPort}`, start, stop };
}
