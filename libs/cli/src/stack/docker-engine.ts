import { execa } from 'execa';
import {
  KAFKA_PORT,
  KAFKA_UI_PORT,
  POSTGRES_PORT,
  SCHEMA_REGISTRY_PORT,
} from '../workspace/ports.js';
import { GATEWAY } from '../workspace/services.js';
import type { StackSettings } from './settings.js';

export const COMPOSE_FILE = 'docker/compose.yaml';

/** The client alone is not enough, and is often there with no engine behind it. */
export async function hasDockerEngine(): Promise<boolean> {
  const checks = [['info'], ['compose', 'version']].map((args) =>
    execa('docker', args, { reject: false, timeout: 20_000 }),
  );
  return (await Promise.all(checks)).every((result) => !result.failed);
}

type HostPort = `${'GATEWAY' | 'KAFKA' | 'KAFKA_UI' | 'POSTGRES' | 'SCHEMA_REGISTRY'}_HOST_PORT`;

/** Gives Compose the ports of `npm start`, so that every other command finds either stack. */
export function hostPorts({ portOffset }: StackSettings): Record<HostPort, string> {
  return {
    GATEWAY_HOST_PORT: String(GATEWAY.port + portOffset),
    KAFKA_HOST_PORT: String(KAFKA_PORT + portOffset),
    KAFKA_UI_HOST_PORT: String(KAFKA_UI_PORT + portOffset),
    POSTGRES_HOST_PORT: String(POSTGRES_PORT + portOffset),
    SCHEMA_REGISTRY_HOST_PORT: String(SCHEMA_REGISTRY_PORT + portOffset),
  };
}
