import { inspect } from 'node:util';

/** One line for anything that was thrown, with its causes. */
export function describeError(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : inspect(error);
  // A refused connection to a name with several addresses has no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  if (cause === undefined || cause === null || depth === 3) return error.message || error.name;
  const reason = describeError(cause, depth + 1);
  if (error.message.includes(reason)) return error.message;
  return error.message ? `${error.message}: ${reason}` : reason;
}
