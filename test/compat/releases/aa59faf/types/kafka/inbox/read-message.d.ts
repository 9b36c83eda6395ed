import type { Batch } from 'kafkajs';
import { type NewJob, type StoredBytes } from '../../jobs/job.js';
import type { Subscription } from './subscription.js';
export interface Message {
    partition: number;
    offset: string;
    timestamp: string;
    key: Buffer | null;
    value: Buffer | null;
    headers?: Record<string, unknown>;
}
export interface InboxEntry extends Omit<NewJob, 'payload'> {
    identity: string;
    outcome: {
        payload: string;
    } | {
        error: string;
        value: Buffer | null;
    };
}
export declare function messagesOf({ partition, messages }: Batch): Message[];
export declare function readMessage(subscription: Subscription, message: Message): InboxEntry;
export declare function admit(subscription: Subscription, value: Buffer | null): InboxEntry['outcome'];
export declare function toBytes(stored: StoredBytes): Buffer;
