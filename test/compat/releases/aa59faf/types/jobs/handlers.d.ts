import type { JobDefinition, Tick } from './define-job.js';
import type { JobScope } from './job-context.js';
import type { Job } from './job.js';
import { type ResolvedPolicy } from './policy.js';
export interface Handler {
    readonly type: string;
    readonly queue: string;
    readonly policy: ResolvedPolicy;
    readonly builtIn?: boolean;
    readonly recurring?: JobDefinition<Tick>;
    run(jobs: Job[], scope: JobScope): Promise<void>;
}
export declare class Handlers {
    private readonly byType;
    add(handler: Handler): void;
    all(): Handler[];
    get(type: string): Handler;
}
