import { Cron } from 'croner';
import { z } from 'zod';
import { JsonCodec } from '../util/json-codec.js';
import type { Policy } from './policy.js';
export interface JobOptions<T> {
    schema: z.ZodType<T>;
    group: (payload: T) => string;
    queue?: string;
    policy?: Policy;
}
export interface JobDefinition<T = unknown> {
    readonly type: string;
    readonly queue: string;
    readonly policy: Policy;
    readonly codec: JsonCodec<T>;
    readonly schedule?: Cron;
    group(payload: T): string;
}
export declare function defineJob<T>(type: string, options: JobOptions<T>): JobDefinition<T>;
export interface Tick {
    tick: Date;
}
export declare function defineRecurringJob(type: string, { cron, policy }: {
    cron: string;
    policy?: Policy;
}): JobDefinition<Tick>;
export declare function checkName(kind: string, name: string): string;
