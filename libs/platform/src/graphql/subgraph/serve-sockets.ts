import type { Server } from 'node:http';
import type { ApolloDriverConfig } from '@nestjs/apollo';
import {
  execute,
  type GraphQLError,
  type GraphQLFormattedError,
  NoSchemaIntrospectionCustomRule,
  specifiedRules,
  subscribe,
  validate,
} from 'graphql';
import type { Disposable, ServerOptions } from 'graphql-ws';
import { useServer } from 'graphql-ws/use/ws';
import type { Requests } from '../../app/requests.js';
import type { Authenticator } from '../../auth/authenticator.js';
import { createSocketServer, noteSocketNumbers, socketOptions } from '../server/admit-sockets.js';
import { exactLiterals } from '../server/exact-numbers.js';
import { formatError as ownFormat } from '../server/format-error.js';
import { inCallersContext } from './callers-context.js';
import { checkingNumbers } from './check-numbers.js';
import { MAX_BODY_BYTES } from './subgraph-options.js';

/** Serves operations over graphql-ws. Nest 11 would take no socket server but its own. */
export function serveSockets(
  http: Server,
  { schema, context, formatError = ownFormat }: ApolloDriverConfig,
  authenticator: Authenticator,
  requests: Requests,
): Disposable {
  const sockets = createSocketServer(authenticator, MAX_BODY_BYTES);
  http.on('upgrade', (request, socket, head) => {
    // Another path may be another listener's. If there is none, `handleUpgrade` refuses it.
    if (!sockets.shouldHandle(request) && http.listenerCount('upgrade') > 1) {
      return void socket.on('error', () => socket.destroy());
    }
    sockets.handleUpgrade(request, socket, head, (it) => sockets.emit('connection', it, request));
  });

  const rules = [...specifiedRules, exactLiterals];
  // As Apollo does over HTTP.
  if (process.env.NODE_ENV === 'production') rules.push(NoSchemaIntrospectionCustomRule);
  const format = (error: GraphQLError, code?: string): GraphQLFormattedError =>
    formatError({ ...error.toJSON(), extensions: { code, ...error.extensions } }, error);

  return useServer(
    {
      ...socketOptions(authenticator),
      schema,
      context: context as ServerOptions['context'],
      onSubscribe: (connection, _id, payload) => noteSocketNumbers(connection, payload),
      validate: (served, document) => validate(served, document, rules),
      execute: inCallersContext(requests, checkingNumbers(execute)),
      subscribe: inCallersContext(requests, checkingNumbers(subscribe)),
      onNext: (_connection, _id, _payload, _args, { errors, ...result }) =>
        errors && { ...result, errors: errors.map((it) => format(it)) },
      // What a subscription's iterator throws comes this way too.
      onError: (_connection, _id, _payload, errors) =>
        errors.map((it) => format(it, it.originalError ? undefined : 'GRAPHQL_VALIDATION_FAILED')),
    },
    sockets,
  );
}
