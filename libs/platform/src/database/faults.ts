import { isError } from '../util/errors.js';

/**
 * An error of the service's own Postgres for which the caller is not to blame. `outage`: the server
 * could not serve it. `conflict`: a serialization failure or a deadlock.
 */
export type Fault = 'outage' | 'conflict';

// Marked where they arise, because a code such as ECONNREFUSED does not say which server refused.
const faults = new WeakMap<Error, Fault>();

export function markFault(error: Error, fault: Fault): void {
  faults.set(error, fault);
}

/** Looks through the errors that wrap one, TypeORM's and those with a `cause`. */
export function faultOf(error: unknown, depth = 0): Fault | undefined {
  if (!isError(error) || depth > 8) return undefined;
  const inner = 'driverError' in error ? error.driverError : error.cause;
  return faults.get(error) ?? faultOf(inner, depth + 1);
}
