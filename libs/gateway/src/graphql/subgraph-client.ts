import { setTimeout as sleep } from 'node:timers/promises';
import {
  isDatabaseOutage,
  MAX_COST_HEADER,
  parseExactly,
  stringifyExactly,
} from '@app/platform/graphql/server';
import type { ExecutionRequest, Executor } from '@graphql-tools/utils';
import { Injectable } from '@nestjs/common';
import {
  type ExecutionResult,
  type FormattedExecutionResult,
  GraphQLError,
  OperationTypeNode,
  print,
} from 'graphql';
import { LIMITS } from '../limits/limits.js';
import { Instances } from '../services/instances.js';
import { ServiceError } from '../services/service-error.js';
import { ServicesSettings } from '../services/services.settings.js';
import { subscribeAt } from './subgraph-socket.js';

const RESUBSCRIBE_DELAY_MS = 250;
const REPEAT_DELAY_MS = 2000;

export interface OperationContext {
  /** The client's own header. Each service checks the token again. */
  authorization?: string;
  /** The correlation id, and the headers from which a service takes its context. */
  callerHeaders?: Record<string, string>;
  /** Aborted when the client of a subscription leaves. */
  subscription?: AbortController;
  /** Whether a failure that may pass left a gap in the subscription's last event. */
  hasGaps?: () => boolean;
  /** Whether the subscription has had an event. */
  hasBegun?: boolean;
  /** Aborts when the client of a query leaves. */
  signal?: AbortSignal;
}

type Request = ExecutionRequest<Record<string, unknown>, OperationContext>;

/** Carries the parts of an operation to the services that own them. */
@Injectable()
export class SubgraphClient {
  constructor(
    private readonly instances: Instances,
    private readonly settings: ServicesSettings,
  ) {}

  executorFor(service: string): Executor {
    return ((request: Request) =>
      request.operationType === OperationTypeNode.SUBSCRIPTION
        ? this.subscribe(service, request)
        : this.execute(service, request)) as Executor;
  }

  private async execute(service: string, request: Request): Promise<ExecutionResult> {
    const isMutation = request.operationType === OperationTypeNode.MUTATION;
    try {
      const { body } = await this.instances.send(service, {
        method: 'POST',
        path: '/graphql',
        headers: {
          ...request.context?.callerHeaders,
          'content-type': 'application/json',
          authorization: request.context?.authorization,
          [MAX_COST_HEADER]: String(LIMITS.cost),
        },
        body: stringifyExactly(payloadOf(request)),
        repeatable: request.operationType === OperationTypeNode.QUERY,
        signal: request.context?.signal,
      });
      const result = parseExactly(body) as FormattedExecutionResult;
      if (!result.data && !result.errors?.length) throw new Error('Not a GraphQL result');
      return revive(result, service, isMutation);
    } catch (error) {
      // What is not a result comes from a proxy that could not reach the service.
      return failure(
        error instanceof ServiceError
          ? error
          : new ServiceError(service, 'unavailable', isMutation),
      );
    }
  }

  /** Moves to another instance when one goes, and gives up when none has been up for the timeout. */
  private async *subscribe(service: string, request: Request): AsyncGenerator<ExecutionResult> {
    const { subscription = new AbortController(), ...client } = request.context ?? {};
    const { signal } = subscription;
    let deadline = Date.now() + this.settings.SERVICE_TIMEOUT;
    while (Date.now() < deadline) {
      for (const instance of this.instances.candidates(service)) {
        const isResumed = request.context?.hasBegun ?? false;
        const events = subscribeAt(instance, payloadOf(request), client, signal, isResumed);
        const outcome = yield* repeatWhile(service, events, request.context?.hasGaps);
        if (outcome === 'ended') return;
        if (outcome === 'dropped') deadline = Date.now() + this.settings.SERVICE_TIMEOUT;
      }
      await sleep(RESUBSCRIBE_DELAY_MS);
    }
    yield failure(new ServiceError(service, 'unavailable'));
  }
}

/**
 * Passes events on, and repeats the last one while it has gaps. The other services are asked anew
 * for each repeat, so their fields come back after an outage though nothing has changed.
 */
async function* repeatWhile<Outcome>(
  service: string,
  events: AsyncGenerator<FormattedExecutionResult, Outcome>,
  hasGaps?: () => boolean,
): AsyncGenerator<ExecutionResult, Outcome> {
  let step = await events.next();
  while (!step.done) {
    let next: ReturnType<typeof events.next> | undefined;
    do {
      // A copy, because stitching writes the other services' fields into the event.
      yield revive(structuredClone(step.value), service);
      next ??= events.next();
    } while (hasGaps?.() && !(await Promise.race([next, sleep(REPEAT_DELAY_MS)])));
    step = await next;
  }
  return step.value;
}

function payloadOf({ document, variables, operationName }: Request): object {
  return { query: print(document), variables, operationName };
}

function revive(
  { data, errors }: FormattedExecutionResult,
  service: string,
  isMutation = false,
): ExecutionResult {
  return {
    data,
    errors: errors?.map((error) => {
      // A mutation's connection may have broken after Postgres had the COMMIT.
      const { message, extensions } = isDatabaseOutage(error)
        ? new ServiceError(service, 'database', isMutation)
        : error;
      return new GraphQLError(message, { path: error.path, extensions });
    }),
  };
}

function failure({ message, extensions }: ServiceError): ExecutionResult {
  return { errors: [new GraphQLError(message, { extensions })] };
}
