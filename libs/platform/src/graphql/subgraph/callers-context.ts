import { HttpException } from '@nestjs/common';
import { type ExecutionArgs, type ExecutionResult, locatedError } from 'graphql';
import type { Requests } from '../../app/requests.js';
import { credentialsOf, type SocketConnection } from '../../auth/callers.js';
import { execution, type Execution } from '../../execution/execution.js';
import { callerOf } from '../server/admit-requests.js';

type Run<Result> = (args: ExecutionArgs) => Result | Promise<Result>;

/** Fails a request for which `contextOf` has failed. No guard could, as none runs for `_entities`. */
export function checkContext(requests: Requests, request: object): void {
  try {
    requests.check(request);
  } catch (cause) {
    const error = locatedError(cause, undefined);
    if (cause instanceof HttpException) error.extensions.http = { status: cause.getStatus() };
    throw error;
  }
}

/** Has an operation on a socket, and each event of a subscription, run in its caller's context. */
export function inCallersContext<Result extends object>(
  requests: Requests,
  run: Run<Result>,
): Run<Result | ExecutionResult> {
  return async (args) => {
    const { req: connection } = args.contextValue as { req: SocketConnection };
    let current: Execution;
    try {
      current = await requests.ofOperation(credentialsOf(connection), callerOf(connection));
    } catch (error) {
      return { errors: [locatedError(error, undefined)] };
    }
    const result = await execution.run(current, run, args);
    if (Symbol.asyncIterator in result) {
      const events = result as unknown as AsyncIterator<unknown>;
      const next = events.next.bind(events);
      events.next = () => execution.run(current, next);
    }
    return result;
  };
}
