import type { IncomingMessage } from 'node:http';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import type { ApolloFederationDriverConfig } from '@nestjs/apollo';
import type { ModulesContainer } from '@nestjs/core';
import { GraphQLError, OperationTypeNode, type ValidationRule } from 'graphql';
import type { DataSource } from 'typeorm';
import type { Requests } from '../../app/requests.js';
import type { SocketConnection } from '../../auth/callers.js';
import { CHECKS_CALLERS } from '../../auth/check-access.js';
import { stringifyExactly } from '../../util/exact-json.js';
import { parseDatesStrictly } from '../server/date-time.js';
import { meterLists, withBudget } from './answer-budget.js';
import { checkNumbersPlugin } from './check-numbers.js';
import { findDeclarations, findResolvedTypes } from './declarations.js';
import { RequestContext } from '../request-context.js';
import { callerOf } from '../server/admit-requests.js';
import { exactLiterals } from '../server/exact-numbers.js';
import { formatError } from '../server/format-error.js';
import { noteResumed, resumeWatches } from '../subscriptions/resume.js';
import { checkContext } from './callers-context.js';
import { markIdempotent } from './idempotent-mutations.js';
import { readRepresentations } from './representations.js';
import { wrapResolvers } from './wrap-resolvers.js';

/** Above the gateway's limit, since the gateway adds the keys of the entities it asks for. */
export const MAX_BODY_BYTES = 16 * 1024 * 1024;

// Nest would link a newer version of the specification than the gateway's composer knows.
const FEDERATION = {
  version: 2 as const,
  importUrl: 'https://specs.apollo.dev/federation/v2.9',
  directives: [
    '@key',
    '@shareable',
    '@external',
    '@requires',
    '@provides',
    '@override',
    '@inaccessible',
  ],
};

/** Over HTTP, Nest 11 would run one as a query, past the guards and scopes of its `subscribe`. */
const noSubscriptions: ValidationRule = (context) => ({
  OperationDefinition({ operation }) {
    if (operation !== OperationTypeNode.SUBSCRIPTION) return;
    context.reportError(new GraphQLError('A subscription needs a WebSocket'));
  },
});

export function subgraphOptions(
  dataSource: DataSource,
  modules: ModulesContainer,
  requests: Requests,
): ApolloFederationDriverConfig & { [CHECKS_CALLERS]: true } {
  return {
    [CHECKS_CALLERS]: true,
    autoSchemaFile: { federation: FEDERATION },
    buildSchemaOptions: {
      orphanedTypes: findResolvedTypes(modules),
      directives: markIdempotent(modules),
    },
    transformSchema: (schema) => {
      readRepresentations(parseDatesStrictly(schema, 'date'));
      return resumeWatches(meterLists(wrapResolvers(schema, findDeclarations(modules))));
    },
    context: (source: { req: IncomingMessage } | SocketConnection) => {
      const request = 'req' in source ? source.req : (source.extra.request as IncomingMessage);
      checkContext(requests, request);
      const caller = callerOf('req' in source ? request : source);
      const context = new RequestContext(dataSource.manager, caller);
      return noteResumed(withBudget(context, request), request);
    },
    validationRules: [exactLiterals, noSubscriptions],
    stringifyResult: stringifyExactly,
    formatError,
    autoTransformHttpErrors: false,
    includeStacktraceInErrorResponses: false,
    graphiql: false,
    persistedQueries: false,
    // Requests in flight still need the server while the rest of the app stops.
    stopOnApplicationShutdown: true,
    plugins: [
      checkNumbersPlugin,
      // The next two hook into every field. Nothing here reads what any of the four produce.
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      // Nest 11's types are those of Apollo's CommonJS build.
    ] as ApolloFederationDriverConfig['plugins'],
  };
}
