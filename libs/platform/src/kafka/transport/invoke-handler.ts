import type { MessageHandler } from '@nestjs/microservices';
import { isObservable, lastValueFrom } from 'rxjs';
import type { Invoke } from '../../jobs/decorators.js';
import { failures, type ShowFailure } from './failures.js';

/** Calls a controller's method through its guards, pipes, interceptors and filters. */
export function invokerOf(method: MessageHandler, showToFilters: ShowFailure): Invoke {
  return async (payload, context) => {
    const result: unknown = await method(payload, context);
    // Behind an interceptor, nothing runs until the observable is subscribed to.
    if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
    const failure = failures.get(context);
    if (!failure) return;
    await showToFilters(failure).catch(() => undefined);
    throw failure.error;
  };
}
