import type { MessageHandler } from '@nestjs/microservices';
import { RpcExceptionsHandler } from '@nestjs/microservices/exceptions/rpc-exceptions-handler.js';
import { EMPTY, isObservable, lastValueFrom } from 'rxjs';
import type { Invoke } from '../../jobs/decorators.js';
import { BatchContext, JobContext } from '../../jobs/job-context.js';
import { StoredKafkaContext } from './stock-handler.js';

/** The base of a `@Ctx()` that a layer above this one makes for its handlers. */
export class HandlerContext {}

/** What handlers threw, by the context of their call. */
const failures = new WeakMap<object, unknown>();

/*
 * Nest gives a transport only what the filters make of an error: a reply, or "Internal server
 * error". A job must fail with the real one, whatever a filter does, so it is noted here, where
 * every error passes on its way to them. An interceptor or a pre-request hook could see it too,
 * but would wrap every call in observables, which costs more than the rest of a simple job.
 */
// oxlint-disable-next-line typescript/unbound-method -- it is called with its `this` below
const { handle } = RpcExceptionsHandler.prototype;
RpcExceptionsHandler.prototype.handle = function (error, host, ...rest) {
  const context: unknown = host.getArgByIndex(1);
  if (!isJobContext(context)) return handle.call(this, error, host, ...rest);
  failures.set(context, error);
  // Without Nest's fallback, which would log the error a second time.
  return this.invokeCustomFilters(error, host) ?? EMPTY;
};

/** Calls a controller's method through its guards, pipes, interceptors and filters. */
export function invokerOf(method: MessageHandler): Invoke {
  return async (payload, context) => {
    try {
      const result: unknown = await method(payload, context);
      // Behind an interceptor, nothing runs until the observable is subscribed to.
      if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
    } catch (error) {
      if (!failures.has(context)) throw error;
    }
    if (failures.has(context)) throw failures.get(context);
  };
}

function isJobContext(context: unknown): context is object {
  return [JobContext, BatchContext, StoredKafkaContext, HandlerContext].some(
    (Class) => context instanceof Class,
  );
}
