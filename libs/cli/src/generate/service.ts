import { existsSync } from 'node:fs';
import { isTypeDefinitionNode, Kind, parse } from 'graphql/language/index.js';
import { CommandError } from '../workspace/command-error.js';
import { readStackSettings } from '../stack/settings.js';
import { CONTRACTS } from '../workspace/contracts.js';
import { databaseName } from '../workspace/names.js';
import { BLOCKED_PORTS, INSTANCE_PORT_STEP } from '../workspace/ports.js';
import { GATEWAY, schemaPath, type Service } from '../workspace/services.js';
import { readIfPresent } from '../workspace/text.js';
import { readWorkspace } from '../workspace/workspace.js';
import type { Changes } from './changes.js';
import { exportContract } from './contracts.js';
import { camelCase, checkName, pascalCase } from './names.js';
import type { GeneratorOptions } from './options.js';
import { relist } from './relist.js';
import { addTemplates } from './templates.js';

const RESERVED: [RegExp, string][] = [
  [/^(gateway|contracts|platform)$/, 'the workspace has a project of that name'],
  [
    /^(kafka|kafka-ui|schema-registry|postgres|create-databases|simulator)$/,
    'Compose has a service of that name',
  ],
  [/^(template[01]|pg|pg-.*)$/, 'Postgres keeps that name for its own databases or roles'],
  [/^(database|auth-jwks)$/, 'its <NAME>_URL variable means something else'],
  [/^(localhost|kubernetes)$/, 'it is the name of another host'],
  [/^(y|n|yes|no|on|off|true|false|null)$/, 'Kubernetes would not read it as text in YAML'],
  [/^dist$/, 'Git ignores folders of that name'],
];

/** Every service may define these. */
const SHARED_TYPES = new Set(['PageInfo', 'DateTime']);
const ROOT_TYPES = new Set(['Query', 'Mutation', 'Subscription']);

export async function generateService(
  changes: Changes,
  name: string,
  { bare }: GeneratorOptions,
): Promise<string> {
  const workspace = readWorkspace();
  checkServiceName(name, workspace.services);
  const port = nextPort(workspace.services);
  const { portOffset } = readStackSettings(process.env);

  if (bare) addTemplates(changes, 'service-bare', `apps/${name}`, { name });
  else await addExample(changes, name, workspace.services);

  relist(changes, workspace, (entries) => [...entries, [name, { port }]]);

  return [
    `${name} runs on port ${port + portOffset} under npm run dev, also if that is running already.`,
    `Run its tests: npm test -- apps/${name}`,
  ].join('\n');
}

/** What the example's templates are filled with. */
export function exampleValues(
  name: string,
): Record<'name' | 'Name' | 'camelName' | 'table' | 'timestamp', string> {
  return {
    name,
    Name: pascalCase(name),
    camelName: camelCase(name),
    table: `${databaseName(name)}_item`,
    timestamp: String(Date.now()),
  };
}

async function addExample(changes: Changes, name: string, others: Service[]): Promise<void> {
  const values = exampleValues(name);
  addTemplates(changes, 'service', `apps/${name}`, values);
  checkGraphqlNames(name, changes.read(schemaPath(name)), others);
  await exportContract(changes, `${name}-items`);
  addTemplates(changes, 'service-contract', CONTRACTS, values);
}

export function checkServiceName(name: string, services: Service[]): void {
  checkName('service', name, 'order-desk');
  const reason = RESERVED.find(([pattern]) => pattern.test(name))?.[1];
  if (reason) throw new CommandError(`"${name}" is reserved: ${reason}.`);
  if (services.some((service) => service.name === name)) {
    throw new CommandError(`"${name}" is taken: services.json lists it already.`);
  }
  const heir = services.find(({ id }) => id === name);
  if (heir) {
    throw new CommandError(
      `"${name}" is taken: it was the name of ${heir.name}, whose database and consumer groups still go by it.`,
    );
  }
  if (existsSync(`apps/${name}`))
    throw new CommandError(`"${name}" is taken: apps/${name} exists.`);
  if (existsSync(`libs/${name}`))
    throw new CommandError(`"${name}" is taken: libs/${name} exists.`);
}

/** The first that no instance of another app listens on. */
function nextPort(services: Service[]): number {
  const taken = new Set(services.map(({ port }) => port % INSTANCE_PORT_STEP));
  for (let port = GATEWAY.port + 1; port < GATEWAY.port + INSTANCE_PORT_STEP; port++) {
    if (!taken.has(port % INSTANCE_PORT_STEP) && !BLOCKED_PORTS.has(port)) return port;
  }
  throw new CommandError(`No port is left below ${GATEWAY.port + INSTANCE_PORT_STEP}.`);
}

/** Composition is no test of this: it would merge two unrelated types of one name. */
function checkGraphqlNames(name: string, schema: string, services: Service[]): void {
  const wanted = graphqlNames(schema);
  for (const { name: other } of services) {
    const theirs = readIfPresent(schemaPath(other));
    const taken = theirs ? graphqlNames(theirs) : [];
    const clashes = wanted.filter((it) => taken.includes(it));
    if (clashes.length > 0) {
      throw new CommandError(
        `"${name}" is taken: its API would have ${clashes.join(', ')}, as that of ${other} does.`,
      );
    }
  }
}

/** The types and root fields that a schema claims. */
export function graphqlNames(schema: string): string[] {
  return parse(schema)
    .definitions.filter(isTypeDefinitionNode)
    .flatMap((type) => {
      const name = type.name.value;
      if (type.kind === Kind.OBJECT_TYPE_DEFINITION && ROOT_TYPES.has(name)) {
        return (type.fields ?? []).map((field) => `${name}.${field.name.value}`);
      }
      return SHARED_TYPES.has(name) ? [] : name;
    });
}
