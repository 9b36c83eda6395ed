import { parseDatesStrictly } from '@app/platform/graphql/server';
import { getStitchedSchemaFromSupergraphSdl } from '@graphql-tools/federation';
import { Injectable } from '@nestjs/common';
import { buildSchema, type GraphQLSchema } from 'graphql';
import { ServiceList } from '../services/service-list.js';
import { compose } from './compose.js';
import { idempotentIn } from './idempotent-mutations.js';
import { locateErrors } from './locate-errors.js';
import { SubgraphClient } from './subgraph-client.js';

// A schema must have a query, even before the first service is generated.
const EMPTY_SCHEMA = 'type Query { "Always null: no service has a schema yet." _empty: Boolean }';

// Nest has no decorator for these types, so no service can describe them.
const ROOT_DESCRIPTIONS = {
  Query: 'What can be read.',
  Mutation: 'What can be changed. The mutations of one request run in order.',
  Subscription: 'What can be watched, over a WebSocket with the graphql-ws protocol.',
};

/** One schema over all services. It is made from committed files, so no service need be up. */
@Injectable()
export class Supergraph {
  readonly schema: GraphQLSchema;

  constructor(services: ServiceList, client: SubgraphClient) {
    const subgraphs = services.all.flatMap(({ name, schema }) => (schema ? { name, schema } : []));
    this.schema =
      subgraphs.length === 0
        ? buildSchema(EMPTY_SCHEMA)
        : getStitchedSchemaFromSupergraphSdl({
            supergraphSdl: compose(subgraphs),
            // Its cache lasts as long as the operation, so a subscription would repeat old fields.
            batchDelegateOptions: { cache: false },
            onSubschemaConfig: (subschema) => {
              const { schema } = subgraphs.find(({ name }) => name === subschema.endpoint) ?? {};
              subschema.executor = client.executorFor(subschema.endpoint, idempotentIn(schema));
            },
          });
    for (const [name, description] of Object.entries(ROOT_DESCRIPTIONS)) {
      const type = this.schema.getType(name);
      if (type) type.description ||= description;
    }
    locateErrors(this.schema);
    // A service would refuse the same times, but under the name that stitching gives the argument.
    parseDatesStrictly(this.schema, 'text');
  }
}
