import { setTimeout as sleep } from 'node:timers/promises';
import {
  ALIAS_HEADER,
  IDEMPOTENT_QUERY,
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
import { Instances, type ServiceRequest } from '../services/instances.js';
import { ServiceError } from '../services/service-error.js';
import { ServicesSettings } from '../services/services.settings.js';
import { actsOnce, afterLostTry, isStillRunning, refusesForm } from './idempotent-mutations.js';
import { subscribeAt } from './subgraph-socket.js';

const RESUBSCRIBE_DELAY_MS = 250;
const REPEAT_DELAY_MS = 2000;
const STILL_RUNNING_WAITS_MS = [50, 200, 750, 2000];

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

  /** `idempotent` names the service's mutations that act once for each key. */
  executorFor(service: string, idempotent: ReadonlySet<string>): Executor {
    return ((request: Request) => {
      if (request.operationType === OperationTypeNode.SUBSCRIPTION) {
        return this.subscribe(service, request);
      }
      return actsOnce(request.document, request.context?.callerHeaders, idempotent)
        ? this.executeOnce(service, request)
        : this.execute(service, request);
    }) as Executor;
  }

  private async execute(service: string, request: Request): Promise<ExecutionResult> {
    const isMutation = request.operationType === OperationTypeNode.MUTATION;
    try {
      const repeatable = request.operationType === OperationTypeNode.QUERY;
      const result = await this.post(service, request, payloadOf(request), { repeatable });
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

  /** Repeats a mutation as it would a query, in a form that only an instance which honours its key runs. */
  private async executeOnce(service: string, request: Request): Promise<ExecutionResult> {
    const { query, ...rest } = payloadOf(request);
    const payload = { ...rest, [IDEMPOTENT_QUERY]: query };
    let sent = 0;
    try {
      const how = { repeatable: true, onSent: (): number => sent++ };
      let result = await this.post(service, request, payload, how);
      // Postgres may hear a moment after the gateway that the first instance is gone.
      for (const waitMs of sent > 1 ? STILL_RUNNING_WAITS_MS : []) {
        if (!isStillRunning(result)) break;
        await sleep(waitMs);
        result = await this.post(service, request, payload, how);
      }
      if (!refusesForm(result)) {
        return revive(sent > 1 ? afterLostTry(result) : result, service, true);
      }
    } catch (error) {
      const reason = error instanceof ServiceError ? error.reason : 'unavailable';
      return failure(new ServiceError(service, reason, sent > 0));
    }
    // A deploy is under way. If no other instance may have acted, it goes as any mutation does.
    if (sent === 1) return this.execute(service, request);
    return failure(new ServiceError(service, 'unavailable', true));
  }

  private async post(
    service: string,
    { context, info, operationType }: Request,
    payload: object,
    how: Pick<ServiceRequest, 'repeatable' | 'onSent'>,
  ): Promise<FormattedExecutionResult> {
    const { body } = await this.instances.send(service, {
      ...how,
      method: 'POST',
      path: '/graphql',
      headers: {
        ...context?.callerHeaders,
        'content-type': 'application/json',
        authorization: context?.authorization,
        [ALIAS_HEADER]: operationType === OperationTypeNode.MUTATION ? info?.path.key : undefined,
        [MAX_COST_HEADER]: String(LIMITS.cost),
      },
      body: stringifyExactly(payload),
      signal: context?.signal,
    });
    const result = parseExactly(body) as FormattedExecutionResult;
    if (!result.data && !result.errors?.length) throw new Error('Not a GraphQL result');
    return result;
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

function payloadOf({ document, variables, operationName }: Request): Record<string, unknown> {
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
