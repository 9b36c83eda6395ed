import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { freeKafkaNodes, KafkaCluster } from '../../../libs/cli/src/stack/kafka-cluster.js';
import { freePort, LOOPBACK } from '../../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import { readStackSettings } from '../../../libs/cli/src/stack/settings.js';
import { bundle } from '../../support/bundle.js';
import { NODE } from './contestant.js';
import type { Servers } from './lab.js';

export const PEERS = ['graphile-worker', 'pg-boss', '@restatedev/restate-server'];

const HERE = resolve('test/bench');

/** Installs the peers and their Node, unless they are there in the locked versions. */
export async function installPeers() {
  const versions = async (file: string) => {
    const { packages } = JSON.parse(await readFile(join(HERE, file), 'utf8'));
    return [...PEERS, 'node'].map((name) => packages[`node_modules/${name}`]?.version).join();
  };
  const installed = await versions('node_modules/.package-lock.json').catch(() => undefined);
  if (existsSync(NODE) && installed === (await versions('package-lock.json'))) return;
  console.log('Installing the peers');
  const npm = (...args: string[]) =>
    execa('npm', [...args, '--prefix', HERE, '--loglevel=error'], { stdio: 'inherit' });
  // Only Node needs its script. Restate's would report the install to a third party.
  await npm('ci', '--ignore-scripts');
  await npm('rebuild', 'node');
}

/** Builds each contestant as an app is built, into `<directory>/build`. */
export async function buildContestants(directory: string) {
  // A package that the workspace lacks is found one folder up, among the peers.
  await symlink(join(HERE, 'node_modules'), join(directory, 'node_modules'));
  await mkdir(join(directory, 'build'));
  const files = await readdir(join(HERE, 'contestants'));
  const entries = files.map((file) => [file.replace('.ts', ''), join(HERE, 'contestants', file)]);
  await bundle(Object.fromEntries(entries), join(directory, 'build'));
}

/** The servers that the environment names, or else new ones. */
export async function startServers(directory: string): Promise<Servers> {
  const settings = readStackSettings(process.env);
  let { kafkaBrokers, postgresUrl } = settings;
  if (settings.runsPostgres) {
    const port = await freePort();
    const postgres = new PostgresServer({ directory: join(directory, 'postgres'), port });
    await postgres.start();
    postgresUrl = postgres.address;
  }
  let farKafka: Servers['farKafka'];
  if (settings.runsKafka) {
    const far = (farKafka = { port: await freePort(), proxyPort: await freePort() });
    const kafka = new KafkaCluster({
      directory: join(directory, 'kafka'),
      nodes: await freeKafkaNodes(1),
      configure: (it) => ({
        ...it,
        listeners: `${it.listeners},FAR://${LOOPBACK}:${far.port}`,
        'advertised.listeners': `${it['advertised.listeners']},FAR://${LOOPBACK}:${far.proxyPort}`,
        'listener.security.protocol.map': `${it['listener.security.protocol.map']},FAR:PLAINTEXT`,
      }),
      // The local stack's flags give up the optimising compiler for a quick start.
      jvmFlags: ['-Xms1g', '-Xmx1g', '-XX:+UseG1GC'],
    });
    await kafka.start();
    kafkaBrokers = kafka.address;
  }
  return { kafkaBrokers, postgresUrl, farKafka };
}
