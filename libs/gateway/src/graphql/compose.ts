import {
  composeServices,
  transformSupergraphToPublicSchema,
} from '@theguild/federation-composition';
import { parse, print } from 'graphql';

/** The supergraph of these services' schemas. Throws every reason why they do not fit together. */
export function compose(services: { name: string; schema: string }[]): string {
  const { supergraphSdl, errors } = composeServices(
    // The name stands in for the URL, which is chosen for each request.
    services.map(({ name, schema }) => ({ name, url: name, typeDefs: parse(schema) })),
  );
  if (supergraphSdl !== undefined) return supergraphSdl;
  const reasons = errors.map(({ message }) => `\n- ${message}`).join('');
  throw new Error(`The services' schemas do not compose:${reasons}`);
}

/** The schema that clients see: without federation's directives, or what is `@inaccessible`. */
export function apiSchemaOf(supergraph: string): string {
  return print(transformSupergraphToPublicSchema(parse(supergraph)));
}
