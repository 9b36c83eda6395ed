import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { LOOPBACK } from '../stack/ports.js';
import { localGateway, readStackSettings } from '../stack/settings.js';
import { printAddresses } from '../stack/terminal.js';
import { CommandError } from '../workspace/command-error.js';
import { COMPOSE_FILE, hasDockerEngine, hostPorts } from '../stack/docker-engine.js';

const OVERRIDE_FILE = 'docker/compose.override.yaml';

export async function up(scales: string[], profiles: string[]): Promise<void> {
  await compose([
    ...profiles.flatMap((profile) => ['--profile', profile]),
    'up',
    '--build',
    '--detach',
    '--wait',
    '--remove-orphans',
    ...scales.flatMap((scale) => ['--scale', scale]),
  ]);
  const settings = readStackSettings(process.env);
  const ports = hostPorts(settings);
  const gateway = localGateway(settings);
  const rows: [string, string][] = [
    ['Playground', `${gateway}/graphql`],
    ['Console', `${gateway}/console`],
  ];
  if (profiles.includes('kafka-ui'))
    rows.push(['Kafka UI', `http://${LOOPBACK}:${ports.KAFKA_UI_HOST_PORT}`]);
  if (profiles.includes('schema-registry'))
    rows.push(['Schema registry', `http://${LOOPBACK}:${ports.SCHEMA_REGISTRY_HOST_PORT}`]);
  rows.push(['Kafka', `${LOOPBACK}:${ports.KAFKA_HOST_PORT}`]);
  rows.push(['Postgres', `postgres://postgres@${LOOPBACK}:${ports.POSTGRES_HOST_PORT}/postgres`]);
  printAddresses('Ready. `npm run docker:down` stops everything.', rows);
}

export async function down(deleteData: boolean): Promise<void> {
  await compose([
    '--profile',
    '*',
    'down',
    '--remove-orphans',
    ...(deleteData ? ['--volumes'] : []),
  ]);
}

async function compose(args: string[]): Promise<void> {
  if (!(await hasDockerEngine())) {
    throw new CommandError(
      'No Docker engine answers, or its Compose plugin is missing. ' +
        'Start Docker, or use `npm start`, which does not need it.',
    );
  }
  const files = [COMPOSE_FILE, OVERRIDE_FILE]
    .filter(existsSync)
    .flatMap((file) => ['--file', file]);
  const result = await execa('docker', ['compose', ...files, ...args], {
    env: hostPorts(readStackSettings(process.env)),
    stdio: 'inherit',
    reject: false,
  });
  if (result.failed) {
    throw new CommandError(
      `Compose failed. \`docker compose --file ${COMPOSE_FILE} logs\` may say why.`,
    );
  }
}
