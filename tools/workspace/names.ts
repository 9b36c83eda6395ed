import { resolve } from 'node:path';
import type { Service } from './services.js';

export const KAFKA_PORT = 19_092;
export const KAFKA_CONTROLLER_PORT = 19_093;
export const POSTGRES_PORT = 15_432;

export function databaseName(service: string): string {
  return service.replaceAll('-', '_');
}

/** Not the bare name, which on a shared server may be somebody's login. */
export function roleName(service: string): string {
  return `${databaseName(service)}_service`;
}

/** The variable that tells the gateway where a service is. */
export function urlVariable(service: string): string {
  return `${databaseName(service).toUpperCase()}_URL`;
}

/** Replicas count from 0. */
export function replicaPort(service: Service, replica: number): number {
  return service.port + 100 * replica;
}

export function dataDirectory(env: NodeJS.ProcessEnv): string {
  return resolve(env.WAYBILL_DATA_DIR || '.waybill');
}
