import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { hasConsole } from '../build/bundles.js';
import { LOOPBACK } from '../stack/ports.js';
import { readStackSettings } from '../stack/settings.js';
import { printAddresses } from '../stack/terminal.js';
import { CommandError } from '../workspace/command-error.js';
import { KAFKA_PORT, KAFKA_UI_PORT, POSTGRES_PORT } from '../workspace/ports.js';
import { GATEWAY } from '../workspace/services.js';
import { COMPOSE_FILE, hasDockerEngine } from './compose.js';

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
  const ports = hostPorts();
  const gateway = `http://${LOOPBACK}:${ports.GATEWAY_HOST_PORT}`;
  const rows: [string, string][] = [['Playground', `${gateway}/graphql`]];
  if (hasConsole(GATEWAY.name)) rows.push(['Console', `${gateway}/console`]);
  if (profiles.includes('kafka-ui'))
    rows.push(['Kafka UI', `http://${LOOPBACK}:${ports.KAFKA_UI_HOST_PORT}`]);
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

/** The same ports as those of `npm start`, so that every other command finds either stack. */
function hostPorts(): Record<`${'GATEWAY' | 'KAFKA' | 'KAFKA_UI' | 'POSTGRES'}_HOST_PORT`, string> {
  const { portOffset } = readStackSettings(process.env);
  return {
    GATEWAY_HOST_PORT: String(GATEWAY.port + portOffset),
    KAFKA_HOST_PORT: String(KAFKA_PORT + portOffset),
    KAFKA_UI_HOST_PORT: String(KAFKA_UI_PORT + portOffset),
    POSTGRES_HOST_PORT: String(POSTGRES_PORT + portOffset),
  };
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
    env: hostPorts(),
    stdio: 'inherit',
    reject: false,
  });
  if (result.failed) {
    throw new CommandError(
      `Compose failed. \`docker compose --file ${COMPOSE_FILE} logs\` may say why.`,
    );
  }
}
