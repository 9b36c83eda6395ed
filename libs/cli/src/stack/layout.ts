import { CommandError } from '../workspace/command-error.js';
import {
  BLOCKED_PORTS,
  INSPECTOR_PORT,
  KAFKA_CONTROLLER_PORT,
  KAFKA_PORT,
  POSTGRES_PORT,
  INSTANCE_PORT_STEP,
} from '../workspace/ports.js';
import { GATEWAY, type Service } from '../workspace/services.js';
import type { StackSettings } from './settings.js';

export interface Listener {
  /** Such as `Kafka`, `eta`, or `eta#2` for a second instance. */
  label: string;
  port: number;
}

export interface Instance extends Listener {
  app: string;
  /** Where Node's inspector listens, for the instance that is being debugged. */
  inspectorPort?: number;
}

/** One count for all services, or a count by name, with 1 for the rest. */
export type InstanceCounts = number | Record<string, number>;

export interface Selection {
  /** The services to run, where that is not all of them. The gateway always runs. */
  only?: string[];
  /** The app whose first instance gets Node's inspector. */
  debug?: string;
}

/** The instances that `--only` leaves, with the inspector that `--debug` asks for. */
export function selectInstances(
  instances: Instance[],
  { only, debug }: Selection,
  offset: number,
): Instance[] {
  const apps = [...new Set(instances.map(({ app }) => app))];
  const unknown = [...(only ?? []), debug].find((app) => app !== undefined && !apps.includes(app));
  if (unknown !== undefined) {
    throw new CommandError(`There is no app "${unknown}". The apps are ${apps.join(', ')}.`);
  }
  const runs = (app: string): boolean => !only || app === GATEWAY.name || only.includes(app);
  if (debug !== undefined && !runs(debug)) {
    throw new CommandError(`--debug names ${debug}, which --only leaves out.`);
  }
  return instances
    .filter(({ app }) => runs(app))
    .map((it) => (it.label === debug ? { ...it, inspectorPort: INSPECTOR_PORT + offset } : it));
}

/** The gateway, and every instance of every service. */
export function appInstances(
  services: Service[],
  counts: InstanceCounts,
  offset: number,
): Instance[] {
  const instances = (app: Service, count: number): Instance[] =>
    Array.from({ length: count }, (_, index) => ({
      app: app.name,
      label: index === 0 ? app.name : `${app.name}#${index + 1}`,
      port: app.port + offset + index * INSTANCE_PORT_STEP,
    }));
  return [
    ...instances(GATEWAY, 1),
    ...services.flatMap((service) =>
      instances(service, typeof counts === 'number' ? counts : (counts[service.name] ?? 1)),
    ),
  ];
}

/** Every port that the stack will listen on. */
export function stackListeners(settings: StackSettings, instances: Instance[]): Listener[] {
  const blocked = instances.find(({ port }) => BLOCKED_PORTS.has(port));
  if (blocked) {
    throw new CommandError(
      `${blocked.label} would use port ${blocked.port}, which browsers and Node's fetch refuse. ` +
        'Change WAYBILL_PORT_OFFSET, or a port in services.json.',
    );
  }
  const listeners: Listener[] = [...instances];
  const add = (label: string, port: number): number =>
    listeners.push({ label, port: port + settings.portOffset });
  for (const { label, inspectorPort: port } of instances) {
    if (port) listeners.push({ label: `${label}'s inspector`, port });
  }
  if (settings.runsPostgres) add('Postgres', POSTGRES_PORT);
  if (settings.runsKafka) add('Kafka', KAFKA_PORT);
  if (settings.runsKafka) add("Kafka's controller", KAFKA_CONTROLLER_PORT);

  for (const listener of listeners) {
    const first = listeners.find(({ port }) => port === listener.port);
    if (first && first !== listener) {
      throw new CommandError(
        `${first.label} and ${listener.label} would both use port ${first.port}. ` +
          'Change a port in services.json.',
      );
    }
  }
  return listeners;
}
