import { HttpException, HttpStatus, Logger } from '@nestjs/common';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { faultOf } from '../../database/faults.js';
import { ApiError } from '../api-error.js';
import { describeRefusal } from './refusals.js';

const INTERNAL = 'INTERNAL_SERVER_ERROR';

/** The gateway knows it by its `reason`, and adds the service's name. */
const DATABASE_OUTAGE = {
  message: 'The service cannot use its database',
  extensions: { code: 'SERVICE_UNAVAILABLE', reason: 'database' },
};

/** Where GraphQL has a usual code. Any other status below 500 goes by its name in `HttpStatus`. */
const CODES_BY_STATUS: Record<number, string | undefined> = {
  400: 'BAD_USER_INPUT',
  401: 'UNAUTHENTICATED',
  422: 'BAD_USER_INPUT',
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
  const exception = cause instanceof HttpException && !(cause instanceof ApiError) && cause;
  const code = exception ? codeOf(exception) : formatted.extensions?.code;
  if (typeof code === 'string' && code !== INTERNAL) {
    const { message = formatted.message, ...details } = exception ? describeRefusal(exception) : {};
    return { ...formatted, message, extensions: { ...formatted.extensions, ...details, code } };
  }
  if (cause instanceof Error && !logged.has(cause)) {
    logged.add(cause);
    logger.error(`${formatted.path?.join('.') ?? 'request'} failed: ${cause.message}`, cause.stack);
  }
  const { locations, path } = formatted;
  if (faultOf(cause) === 'outage') return { ...DATABASE_OUTAGE, locations, path };
  return { message: 'Internal server error', locations, path, extensions: { code: INTERNAL } };
}

export function isDatabaseOutage({ extensions }: GraphQLFormattedError): boolean {
  const { code, reason } = DATABASE_OUTAGE.extensions;
  return extensions?.code === code && extensions.reason === reason;
}

/** Undefined for an exception whose message is not written for the client. */
function codeOf(exception: HttpException): string | undefined {
  const status = exception.getStatus();
  return CODES_BY_STATUS[status] ?? (status < 500 ? HttpStatus[status] : undefined);
}

function causeOf(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError
    ? causeOf(error.originalError)
    : error;
}
