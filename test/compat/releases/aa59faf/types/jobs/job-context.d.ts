import type { EntityManager } from 'typeorm';
import { type Job, type MessageSource } from './job.js';
export interface JobScope {
    readonly signal: AbortSignal;
    transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T>;
}
export declare class JobInfo {
    #private;
    constructor(job: Job);
    get id(): string;
    get type(): string;
    get group(): string;
    get attempt(): number;
    get source(): MessageSource | undefined;
}
export declare class JobContext extends JobInfo implements JobScope {
    #private;
    constructor(job: Job, scope: JobScope);
    get signal(): AbortSignal;
    transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T>;
}
export declare class BatchContext implements JobScope {
    #private;
    readonly jobs: JobInfo[];
    constructor(jobs: Job[], scope: JobScope);
    get signal(): AbortSignal;
    transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T>;
}
