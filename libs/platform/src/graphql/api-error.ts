import { IntrinsicException } from '@nestjs/common';

type ErrorCode = 'BAD_USER_INPUT' | 'NOT_FOUND' | 'CONFLICT' | 'FORBIDDEN' | (string & {});

/**
 * An error meant for the client, which sees its code, message and details. Any other error is
 * logged and reaches the client as INTERNAL_SERVER_ERROR.
 *
 * @example
 * throw new ApiError('NOT_FOUND', 'id: No such book', { field: 'id' });
 */
export class ApiError extends IntrinsicException {
  /** The code and the details, as the client gets them. */
  readonly extensions: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.extensions = { ...details, code };
  }
}
