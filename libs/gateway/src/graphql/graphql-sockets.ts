import type { Server } from 'node:http';
import { Authenticator } from '@app/platform/auth';
import {
  callerHeaders,
  createSocketServer,
  credentialsOf,
  noteSocketNumbers,
  socketOptions,
  stringifyExactly,
} from '@app/platform/graphql/server';
import { execute, subscribe } from '@graphql-tools/executor';
import { isAsyncIterable } from '@graphql-tools/utils';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { ExecutionArgs, ExecutionResult } from 'graphql';
import type { Disposable } from 'graphql-ws';
import { useServer } from 'graphql-ws/use/ws';
import { LIMITS, limitExceeded } from '../limits/limits.js';
import { formatErrors, formatResult, Operations } from './operations.js';
import type { OperationContext } from './subgraph-client.js';

/** The last of these may be a timeout, or an outage of something that the service calls. */
const PASSING_FAILURES = new Set<unknown>([
  'SERVICE_UNAVAILABLE',
  'SERVICE_TIMEOUT',
  'INTERNAL_SERVER_ERROR',
]);

/** Subscriptions, and any other operation, over the graphql-ws protocol. */
@Injectable()
export class GraphqlSockets implements OnModuleInit, BeforeApplicationShutdown {
  private server?: Disposable;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly authenticator: Authenticator,
    private readonly operations: Operations,
  ) {}

  onModuleInit(): void {
    const sockets = createSocketServer(this.authenticator, LIMITS.body);
    (this.host.httpAdapter.getHttpServer() as Server).on('upgrade', (request, socket, head) => {
      sockets.handleUpgrade(request, socket, head, (client) =>
        sockets.emit('connection', client, request),
      );
    });
    this.server = useServer(
      {
        ...socketOptions(this.authenticator),
        isProd: true,
        onSubscribe: (connection, _id, payload) => {
          noteSocketNumbers(connection, payload);
          if (Object.keys(connection.subscriptions).length > LIMITS.operations) {
            return [limitExceeded('operations')];
          }
          return this.operations.prepare(payload);
        },
        context: (connection): OperationContext => ({
          authorization: credentialsOf(connection).authorization,
          callerHeaders: callerHeaders(connection.extra.request.headers),
        }),
        execute: (args) => execute(args) as Promise<ExecutionResult>,
        subscribe: subscribeUntilLeft,
        onNext: (_connection, _id, _payload, _args, result) => formatResult(result),
        onError: (_connection, _id, _payload, errors) => formatErrors(errors),
      },
      sockets,
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.server?.dispose();
  }
}

function hasGaps({ errors = [] }: ExecutionResult): boolean {
  return errors.some(({ extensions }) => PASSING_FAILURES.has(extensions.code));
}

/** A generator that waits for an event cannot be ended, so leaving also aborts what it waits for. */
async function subscribeUntilLeft(
  args: ExecutionArgs,
): Promise<AsyncIterableIterator<ExecutionResult> | ExecutionResult> {
  const subscription = new AbortController();
  /** The last event, if it had gaps. */
  let incomplete: string | undefined;
  const contextValue: OperationContext = {
    ...(args.contextValue as OperationContext),
    subscription,
    hasGaps: () => incomplete !== undefined,
  };
  const result = await subscribe({ ...args, contextValue });
  if (!isAsyncIterable(result)) return result as ExecutionResult;

  const events = result[Symbol.asyncIterator]() as AsyncIterator<ExecutionResult>;
  const stream: AsyncIterableIterator<ExecutionResult> = {
    next: async () => {
      for (;;) {
        const step = await events.next();
        contextValue.hasBegun = true;
        const before = incomplete;
        incomplete = !step.done && hasGaps(step.value) ? stringifyExactly(step.value) : undefined;
        // A repeat that fails in the same way tells the client nothing.
        if (incomplete === undefined || incomplete !== before) return step;
      }
    },
    return: async () => {
      subscription.abort();
      await events.return?.();
      return { done: true, value: undefined };
    },
    [Symbol.asyncIterator]: () => stream,
  };
  return stream;
}
