import type { Backoff } from '../util/backoff.js';
import { type Duration } from '../util/duration.js';
export interface Policy {
    attempts?: number;
    backoff?: {
        initial?: Duration;
        max?: Duration;
    };
    whenExhausted?: 'block' | 'skip';
    timeout?: Duration;
    keep?: 'all' | 'latest';
    concurrency?: number;
    rateLimit?: {
        jobs: number;
        per: Duration;
    };
    batch?: number;
}
export interface ResolvedPolicy {
    attempts: number;
    backoff: Backoff;
    whenExhausted: 'block' | 'skip';
    timeoutMs: number;
    keep: 'all' | 'latest';
    concurrency: number;
    rateLimit: {
        jobs: number;
        perMs: number;
    } | undefined;
    batch: number;
}
export declare function resolvePolicy(handler: string, policy: Policy, batched: boolean): ResolvedPolicy;
