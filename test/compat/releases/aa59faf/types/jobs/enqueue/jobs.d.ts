import type { EntityManager } from 'typeorm';
import { type Delay } from '../../util/duration.js';
import type { JobDefinition } from '../define-job.js';
import { TransactionBuffers } from './transaction-buffers.js';
export interface EnqueueOptions {
    delay?: Delay;
}
export declare class Jobs {
    private readonly buffers;
    constructor(buffers: TransactionBuffers);
    enqueue<T>(tx: EntityManager, definition: JobDefinition<T>, payload: NoInfer<T>, { delay }?: EnqueueOptions): Promise<string>;
}
