import type { z } from 'zod';
import { JsonCodec } from '../util/json-codec.js';
export declare const DEFAULT_PARTITIONS = 100;
export interface TopicOptions<T> {
    schema: z.ZodType<T>;
    key: (message: NonNullable<T>) => string;
    partitions?: number;
}
export interface Topic<T = unknown> {
    readonly name: string;
    readonly partitions: number;
    readonly codec: JsonCodec<T>;
    key(message: NonNullable<T>): string;
}
export declare function defineTopic<T>(name: string, options: TopicOptions<T>): Topic<T>;
