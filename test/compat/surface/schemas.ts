import { buildClientSchema, buildSchema, findBreakingChanges } from 'graphql';
import { getIntrospectionQuery, printSchema } from 'graphql';
import type { App } from '../support/lab.js';
import { graphql, SAMPLE } from '../support/system.js';

/** By app, the schema that it serves. */
export async function servedSchemas(apps: Record<string, App>) {
  const schemas: Record<string, string> = {
    gateway: printSchema(buildClientSchema(await graphql(apps.gateway!, getIntrospectionQuery()))),
  };
  for (const name of SAMPLE) {
    schemas[name] = (await graphql(apps[name]!, '{ _service { sdl } }'))._service.sdl;
  }
  return schemas;
}

export function breakingChanges(released: string, today: string) {
  // A subgraph uses federation's directives without declaring them.
  const build = (text: string) => buildSchema(text, { assumeValidSDL: true });
  return findBreakingChanges(build(released), build(today)).map((it) => it.description);
}
