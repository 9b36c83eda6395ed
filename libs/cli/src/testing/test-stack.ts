import { execa } from 'execa';
import { symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buildApps } from '../build/build.js';
import { KafkaCluster } from '../stack/kafka-cluster.js';
import { appInstances, type InstanceCounts } from '../stack/layout.js';
import { PostgresServer } from '../stack/postgres-server.js';
import { startSampleRouting } from '../stack/sample.js';
import { chooseServers } from '../stack/servers.js';
import { readStackSettings, serviceVariables } from '../stack/settings.js';
import { Stack } from '../stack/stack.js';
import { idOf, readServices, type Service } from '../workspace/services.js';
import { discardServers, isolatedVariables } from './servers.js';
import type { TestStack } from './shared-stack.js';

export interface TestStackOptions {
  replicas?: InstanceCounts;
  /** Variables for the apps. */
  env?: Record<string, string>;
}

const LINES_KEPT = 5_000;
/** A broker that thaws after its session has ended gives up every partition, and is slow to take them back. */
const OUTLASTS_A_FREEZE = { 'broker.session.timeout.ms': 30_000 };

/** A whole stack on free ports, with its own servers, data and build. */
export async function startStack({ replicas = 1, env = {} }: TestStackOptions = {}): Promise<
  TestStack & { stop(): Promise<void> }
> {
  const services = readServices();
  const variables = await isolatedVariables(appInstances(services, replicas, 0));
  const settings = readStackSettings(variables);
  const { dataDirectory, kafkaBrokers, postgresUrl } = settings;
  const servers = await chooseServers(settings, OUTLASTS_A_FREEZE);
  const routing = await startSampleRouting(env);
  const lines: string[] = [];
  const record = (label: string, line: string): void => {
    if (lines.push(`${label} | ${line}`) > 2 * LINES_KEPT) lines.splice(0, LINES_KEPT);
  };
  const stack = new Stack({
    services,
    instances: replicas,
    settings,
    servers,
    env: { PATH: process.env.PATH, AUTH_MODE: 'open', ROUTING_URL: routing?.url, ...env },
    outDirectory: dataDirectory,
    build: (apps) => buildOutsideWorkspace(apps, dataDirectory),
    reporter: { progress: (message) => record('waybill', message), line: record },
    onCrash: (app, ending) =>
      console.error(`${app.label} ended (${ending}):\n${lines.slice(-30).join('\n')}`),
  });

  const stop = async (): Promise<void> => {
    await Promise.all([...stack.apps.map((app) => app.kill()), routing?.close()]);
    await discardServers(servers, dataDirectory);
  };
  await stack.start().catch(async (error: unknown) => {
    await stop();
    throw error;
  });

  const onApp =
    (action: 'stop' | 'start'): TestStack['stopApp'] =>
    async (name: string, instance?: number) => {
      const all = stack.apps.filter(({ app }) => app === name);
      const chosen = typeof instance === 'number' ? all.slice(instance, instance + 1) : all;
      if (chosen.length === 0) throw new Error(`The stack has no ${name} ${instance ?? ''}`);
      await Promise.all(chosen.map((app) => app[action]()));
    };
  const onKafka =
    (action: 'stop' | 'start'): TestStack['stopKafka'] =>
    () =>
      servers.kafka![action]();
  const signal =
    (name: NodeJS.Signals): TestStack['freeze'] =>
    async (part: string) => {
      const { kafka, postgres } = servers;
      const processes = {
        kafka: kafka instanceof KafkaCluster ? kafka.brokers : [],
        postgres: postgres instanceof PostgresServer ? [postgres] : [],
      }[part];
      const pids = (processes ?? stack.apps.filter(({ app }) => app === part)).flatMap(
        ({ pid }) => pid ?? [],
      );
      if (pids.length === 0) throw new Error(`The stack runs no ${part} as a process of its own`);
      for (const pid of pids) await signalFamily(pid, name);
    };
  const byService = <T>(value: (service: Service) => T): Record<string, T> =>
    Object.fromEntries(services.map((it) => [it.name, value(it)]));
  return {
    gatewayUrl: new URL(stack.graphqlUrl).origin,
    graphqlUrl: stack.graphqlUrl,
    serviceUrls: byService(({ name }) => stack.urls(name)),
    databaseUrls: byService((it) => serviceVariables(settings, idOf(it)).DATABASE_URL),
    kafkaBrokers,
    postgresUrl,
    env: { ...variables, KAFKA_BROKERS: kafkaBrokers, POSTGRES_URL: postgresUrl },
    stopKafka: onKafka('stop'),
    startKafka: onKafka('start'),
    stopPostgres: () => servers.postgres!.stop(),
    startPostgres: () => servers.postgres!.start(),
    freeze: signal('SIGSTOP'),
    thaw: signal('SIGCONT'),
    stopApp: onApp('stop'),
    startApp: onApp('start'),
    logs: () => Promise.resolve(lines.join('\n')),
    stop,
  };
}

/** Each of Postgres's sessions is a child process, in a process group of its own. */
async function signalFamily(parent: number, signal: NodeJS.Signals): Promise<void> {
  // A parent that is stopped neither starts children nor reaps them, so the list stays true.
  if (signal === 'SIGSTOP') process.kill(parent, signal);
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']);
  for (const line of stdout.split('\n')) {
    const [pid, ppid] = line.trim().split(/ +/).map(Number);
    if (ppid === parent) process.kill(pid!, signal);
  }
  process.kill(parent, signal);
}

/** Leaves dist/ alone, which a developer's stack may be running from. */
export async function buildOutsideWorkspace(apps: string[], directory: string): Promise<void> {
  await symlink(resolve('node_modules'), join(directory, 'node_modules'));
  await writeFile(join(directory, 'package.json'), '{ "type": "module" }');
  await buildApps(apps, directory);
}
