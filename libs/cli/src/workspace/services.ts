import { join } from 'node:path';
import { visit } from 'jsonc-parser';
import { z } from 'zod';
import { CommandError } from './command-error.js';
import { readText } from './text.js';

export interface Service {
  name: string;
  port: number;
  /** Only after a rename: its first name. See `idOf`. */
  id?: string;
}

/** What a service's database, role and secret are named after. A rename leaves it as it is. */
export function idOf({ name, id }: Service): string {
  return id ?? name;
}

export const GATEWAY: Service = { name: 'gateway', port: 4000 };

/** Lower-case words joined by hyphens: valid as a folder, a host name and a Kubernetes name. */
export const SERVICE_NAME = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;

const ServicesFile = z.record(
  z.string().regex(SERVICE_NAME),
  z.strictObject({
    id: z.string().regex(SERVICE_NAME).optional(),
    port: z.int().min(1).max(65_535),
    paths: z.array(z.string()).optional(),
  }),
);

/** The services of the workspace at `root`, in the order of its services.json. */
export function readServices(root = '.'): Service[] {
  return parseServices(readText(join(root, 'services.json')));
}

/** The source folder of a service that services.json lists. */
export function sourceFolder(service: string | undefined): string {
  return `apps/${findService(service).name}/src`;
}

/** Throws, with the names to choose from, unless services.json lists it. */
export function findService(service: string | undefined): Service {
  const services = readServices();
  const found = services.find(({ name }) => name === service);
  if (found) return found;
  const names = services.map(({ name }) => name);
  const choice =
    names.length > 0
      ? `The services are ${names.join(', ')}.`
      : 'Create one: npm run waybill -- generate service <name>';
  throw new CommandError(`There is no service ${JSON.stringify(service ?? '')}. ${choice}`);
}

export function schemaPath(service: string): string {
  return `apps/${service}/schema.graphql`;
}

export function parseServices(text: string): Service[] {
  const parsed = ServicesFile.safeParse(parseJson(text));
  if (!parsed.success) {
    throw new CommandError(
      `services.json must look like { "order-desk": { "port": 4001, "paths": ["/orders"] } }.\n` +
        z.prettifyError(parsed.error),
    );
  }
  refuseRepeatedKeys(text);
  const services = Object.entries(parsed.data).map(([name, { port, id }]) => ({
    name,
    port,
    ...(id && { id }),
  }));
  const earlier = [GATEWAY];
  for (const service of services) {
    const clash = earlier.find(({ name, port }) => name === service.name || port === service.port);
    if (clash) {
      throw new CommandError(
        `services.json: "${service.name}" has the name or the port of ${clash.name} (${clash.port}).`,
      );
    }
    const twin = earlier.find((it) => idOf(it) === idOf(service));
    if (twin) {
      throw new CommandError(
        `services.json: "${service.name}" and "${twin.name}" would share the database and the ` +
          `consumer groups of "${idOf(service)}". An "id" is the first name of one service.`,
      );
    }
    earlier.push(service);
  }
  return services;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new CommandError(`services.json is not valid JSON: ${(error as Error).message}`);
  }
}

/** `JSON.parse` keeps the last of two, which is what a merge easily leaves. */
function refuseRepeatedKeys(text: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, parents) {
      const path = [...parents(), key].join('.');
      if (seen.has(path)) {
        throw new CommandError(`services.json has "${path}" a second time, on line ${line + 1}.`);
      }
      seen.add(path);
    },
  });
}
