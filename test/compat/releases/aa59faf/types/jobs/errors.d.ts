import { type Delay } from '../util/duration.js';
export declare class PermanentError extends Error {
    readonly name: string;
}
export declare class RetryLater extends Error {
    readonly name = "RetryLater";
    readonly delayMs: number;
    constructor(delay: Delay, reason?: string);
}
export declare class UnreadableMessageError extends PermanentError {
    readonly name = "UnreadableMessageError";
}
export declare class JobTimeoutError extends Error {
    readonly name = "JobTimeoutError";
}
export declare class JobLostError extends Error {
    readonly name = "JobLostError";
}
