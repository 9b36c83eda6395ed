import { HttpException, HttpStatus } from '@nestjs/common';

type ErrorCode = 'BAD_USER_INPUT' | 'NOT_FOUND' | 'CONFLICT' | 'FORBIDDEN' | (string & {});

const STATUSES = new Map<string, unknown>([
  ...Object.entries(HttpStatus),
  ['UNAUTHENTICATED', 401],
  ['SERVICE_TIMEOUT', 504],
]);

/**
 * An error meant for the client of a resolver or a route, which sees its code, message and details.
 * Any other error is logged and reaches the client as INTERNAL_SERVER_ERROR. A route answers with
 * the status that the code names, as `CONFLICT` names 409, or else with 400.
 *
 * @example
 * throw new ApiError('NOT_FOUND', 'id: No such book', { field: 'id' });
 */
export class ApiError extends HttpException {
  /** The code and the details, as the client gets them. */
  readonly extensions: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    const extensions = { ...details, code };
    const named = Number(STATUSES.get(code));
    const statusCode = named >= 400 ? named : 400;
    const shown =
      statusCode === 500 ? { message: 'Internal server error' } : { ...extensions, message };
    super({ ...shown, statusCode }, statusCode);
    this.message = message;
    this.extensions = extensions;
  }
}
