import type { IncomingMessage } from 'node:http';
import type { GraphQLSchema } from 'graphql';
import { RESUMED_HEADER } from '../server/gateway-headers.js';
import { Watch } from './watch.js';

// A property and not a WeakSet, because Nest gives resolvers a copy of the context.
const RESUMED = Symbol('resumed');

/** Notes whether the operation of `context` goes on from another instance. */
export function noteResumed<T extends object>(context: T, { headers }: IncomingMessage): T {
  return headers[RESUMED_HEADER] ? Object.assign(context, { [RESUMED]: true }) : context;
}

/** A row may be deleted while its subscription moves. The new watch must not wait for it to come. */
export function resumeWatches(schema: GraphQLSchema): GraphQLSchema {
  for (const field of Object.values(schema.getSubscriptionType()?.getFields() ?? {})) {
    const { subscribe } = field;
    if (!subscribe) continue;
    field.subscribe = async (parent, args, context: object, info) => {
      const events = await subscribe(parent, args, context, info);
      if (events instanceof Watch && RESUMED in context) events.markChanged(true);
      return events;
    };
  }
  return schema;
}
