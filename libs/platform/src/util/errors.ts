import { inspect, types } from 'node:util';

/** Under Jest, the errors of Node's own modules come from another realm, and fail `instanceof`. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || types.isNativeError(value);
}

/** One line for anything that was thrown, with its causes. */
export function describeError(error: unknown, depth = 0): string {
  if (!isError(error)) return asText(error);
  // Some clients copy a reply's fields onto their errors, so even this may not be text.
  const message = asText(error.message);
  // A refused connection to a name with several addresses has no message of its own.
  const isAggregate = error instanceof AggregateError || error.name === 'AggregateError';
  const cause: unknown = isAggregate ? (error as AggregateError).errors?.[0] : error.cause;
  if (cause === undefined || cause === null || depth === 3) return message || asText(error.name);
  const reason = describeError(cause, depth + 1);
  if (message.includes(reason)) return message;
  return message ? `${message}: ${reason}` : reason;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value);
}
