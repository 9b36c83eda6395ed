import { IntrinsicException } from '@nestjs/common';
type ErrorCode = 'BAD_USER_INPUT' | 'NOT_FOUND' | 'CONFLICT' | 'FORBIDDEN' | (string & {});
export declare class ApiError extends IntrinsicException {
    readonly extensions: Record<string, unknown>;
    constructor(code: ErrorCode, message: string, details?: Record<string, unknown>);
}
export {};
