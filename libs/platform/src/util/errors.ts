import { inspect } from 'node:util';

/** One line for anything that was thrown, with its causes. */
export function describeError(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return asText(error);
  // Some clients copy a reply's fields onto their errors, so even this may not be text.
  const message = asText(error.message);
  // A refused connection to a name with several addresses has no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  if (cause === undefined || cause === null || depth === 3) return message || asText(error.name);
  const reason = describeError(cause, depth + 1);
  if (message.includes(reason)) return message;
  return message ? `${message}: ${reason}` : reason;
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value);
}
