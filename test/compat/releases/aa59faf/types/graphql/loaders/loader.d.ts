import type { EntityManager } from 'typeorm';
import type { z } from 'zod';
import { RequestContext } from '../request-context.js';
export type LoaderScope = RequestContext | EntityManager;
export type LoaderKey = string | number;
export interface Loader<Value, Args = object> {
    load(scope: LoaderScope, key: LoaderKey, args?: Args): Promise<Value>;
}
export declare function defineLoader<Key extends LoaderKey, Value>(keySchema: z.ZodType<Key>, fetch: (db: EntityManager, keys: Key[]) => Promise<Map<Key, Value>>): Loader<Value | null>;
export declare function batched<Key extends LoaderKey, Value>(fetch: (db: EntityManager, keys: Key[]) => Promise<Map<Key, Value>>): (scope: LoaderScope, key: Key) => Promise<Value | undefined>;
export declare function managerOf(scope: LoaderScope): EntityManager;
