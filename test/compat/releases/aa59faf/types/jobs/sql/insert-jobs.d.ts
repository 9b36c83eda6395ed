import type { EntityManager } from 'typeorm';
import type { NewJob } from '../job.js';
export interface PendingJob extends NewJob {
    delayMs: number;
}
export declare function insertJobs(tx: EntityManager, jobs: PendingJob[]): Promise<void>;
