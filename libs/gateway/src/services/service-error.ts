import { ApiError } from '@app/platform/graphql/server';

/** No instance answered. The message names the service and no address, so clients may see it. */
export class ServiceError extends ApiError {
  constructor(
    service: string,
    readonly reason: 'unavailable' | 'timeout',
    outcomeUnknown = false,
  ) {
    const problem = reason === 'timeout' ? 'did not answer in time' : 'is unavailable';
    const outcome = outcomeUnknown ? '; the request may have been carried out' : '';
    super(`SERVICE_${reason.toUpperCase()}`, `The ${service} service ${problem}${outcome}`, {
      service,
      ...(outcomeUnknown && { outcomeUnknown }),
    });
  }
}
