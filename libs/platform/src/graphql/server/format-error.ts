import { HttpException, Logger } from '@nestjs/common';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';

export const INTERNAL = 'INTERNAL_SERVER_ERROR';

/** Nest's exceptions whose message is written for the client. */
const CODES_BY_STATUS: Record<number, string | undefined> = {
  400: 'BAD_USER_INPUT',
  401: 'UNAUTHENTICATED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  409: 'CONFLICT',
  503: 'SERVICE_UNAVAILABLE',
};

const logger = new Logger('GraphQL');
// One failed batch is the error of every field that waited for it.
const logged = new WeakSet<Error>();

/** What a client may see of an error: all of it if it was given a code, else only where it arose. */
export function formatError(
  formatted: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  const cause = causeOf(error);
  const code =
    cause instanceof HttpException
      ? CODES_BY_STATUS[cause.getStatus()]
      : formatted.extensions?.code;
  if (typeof code === 'string' && code !== INTERNAL) {
    return { ...formatted, extensions: { ...formatted.extensions, code } };
  }
  if (cause instanceof Error && !logged.has(cause)) {
    logged.add(cause);
    logger.error(`${formatted.path?.join('.') ?? 'request'} failed: ${cause.message}`, cause.stack);
  }
  const { locations, path } = formatted;
  return { message: 'Internal server error', locations, path, extensions: { code: INTERNAL } };
}

function causeOf(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError
    ? causeOf(error.originalError)
    : error;
}
