import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { apiSchemaOf, compose } from '@app/gateway/compose';
import pLimit from 'p-limit';
import { CommandError } from '../workspace/command-error.js';
import { runOnServices } from '../workspace/run-on-services.js';
import { readServices, schemaPath } from '../workspace/services.js';
import { readGenerated } from '../workspace/text.js';
import { differOnlyInPaging, undescribed } from './descriptions.js';
import { nonNullRootFields } from './root-fields.js';

/** Rewrites the schema files that differ from the code, and returns their services' names. */
export async function writeSchemas(names = serviceNames(), run = runOnServices): Promise<string[]> {
  const stale = await findStale(names, run);
  for (const { name, schema } of stale) {
    await (schema === undefined ? rm(schemaPath(name)) : writeFile(schemaPath(name), schema));
  }
  checkComposition();
  return stale.map(({ name }) => name);
}

/** Throws unless the schema files match the code and compose. */
export async function checkSchemas(): Promise<void> {
  const stale = (await findStale(serviceNames())).filter(
    ({ name, schema }) => !differOnlyInPaging(schema, readGenerated(schemaPath(name))),
  );
  if (stale.length > 0) {
    const paths = stale.map(({ name }) => schemaPath(name)).join(', ');
    throw new CommandError(`Out of date: ${paths}. Run "npm run waybill -- schema".`);
  }
  checkComposition();
}

/** Writes what the gateway would answer to an introspection query, as SDL. */
export async function writeApiSchema(path: string): Promise<void> {
  const subgraphs = readSubgraphs();
  if (subgraphs.length === 0) throw new CommandError('No service has a GraphQL schema to write.');
  const schema = `${apiSchemaOf(compose(subgraphs))}\n`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, schema);
  } catch (error) {
    throw new CommandError(`Cannot write ${JSON.stringify(path)}: ${(error as Error).message}`);
  }
}

/** Lists what would serve the API's clients badly. It fails nothing. */
export function printWarnings(): void {
  const schemas = readSubgraphs().map(({ schema }) => schema);
  warn(
    'these have no description. Give each a "description" in its decorator.',
    undescribed(schemas),
  );
  warn(
    'these cannot be null, so a failure of one empties the whole answer. Give each "nullable: true" in its decorator.',
    nonNullRootFields(schemas),
  );
}

function warn(problem: string, names: string[]): void {
  if (names.length > 0) console.warn([`Warning: ${problem}`, ...names].join('\n  '));
}

async function findStale(
  names: string[],
  run = runOnServices,
): Promise<{ name: string; schema?: string }[]> {
  const stale = await pLimit(availableParallelism()).map(names, async (name) => {
    const schema = await schemaFromCode(name, run);
    return schema === readGenerated(schemaPath(name)) ? [] : [{ name, schema }];
  });
  return stale.flat();
}

async function schemaFromCode(
  name: string,
  run: typeof runOnServices,
): Promise<string | undefined> {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-schema-'));
  const output = join(folder, 'schema.graphql');
  try {
    const module = `apps/${name}/src/app.module.ts`;
    await run(['schema/print-schema', module, output], `the schema of ${name}`);
    return readGenerated(output);
  } finally {
    await rm(folder, { recursive: true });
  }
}

function readSubgraphs(names = serviceNames()): { name: string; schema: string }[] {
  return names.flatMap((name) => {
    const schema = readGenerated(schemaPath(name));
    return schema ? { name, schema } : [];
  });
}

/** Throws unless the schema files of those services compose. */
export function checkComposition(names = serviceNames()): void {
  const subgraphs = readSubgraphs(names);
  try {
    if (subgraphs.length > 0) compose(subgraphs);
  } catch (error) {
    throw new CommandError((error as Error).message);
  }
}

function serviceNames(): string[] {
  return readServices().map(({ name }) => name);
}
