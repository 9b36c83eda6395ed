import { ApiError } from '@app/platform/graphql/server';

const FAILURES = {
  unavailable: ['SERVICE_UNAVAILABLE', 'is unavailable'],
  timeout: ['SERVICE_TIMEOUT', 'did not answer in time'],
  database: ['SERVICE_UNAVAILABLE', 'cannot use its database'],
} as const;

/** A service could not serve. The message names it and no address, so clients may see it. */
export class ServiceError extends ApiError {
  constructor(
    service: string,
    readonly reason: keyof typeof FAILURES,
    outcomeUnknown = false,
  ) {
    const [code, problem] = FAILURES[reason];
    const outcome = outcomeUnknown ? '; the request may have been carried out' : '';
    super(code, `The ${service} service ${problem}${outcome}`, {
      service,
      ...(outcomeUnknown && { outcomeUnknown }),
    });
  }
}
