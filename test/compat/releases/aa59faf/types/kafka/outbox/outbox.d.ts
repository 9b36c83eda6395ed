import type { EntityManager } from 'typeorm';
import { TransactionBuffers } from '../../jobs/enqueue/transaction-buffers.js';
import type { Topic } from '../../topic/define-topic.js';
export declare const PUBLISHED_TOPICS: unique symbol;
export declare function publishJobType(topic: string): string;
export declare class Outbox {
    private readonly buffers;
    private readonly declared;
    constructor(buffers: TransactionBuffers, topics: Topic[]);
    publish<T>(tx: EntityManager, topic: Topic<T>, message: NoInfer<NonNullable<T>>): Promise<string>;
    tombstone<T>(tx: EntityManager, topic: Topic<T | null>, key: string): Promise<string>;
    private add;
}
