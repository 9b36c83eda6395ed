import DataLoader from 'dataloader';
import type { EntityManager } from 'typeorm';
import type { z } from 'zod';
import { execution } from '../../execution/execution.js';
import { RequestContext } from '../request-context.js';

/**
 * Where a loader reads. With a request's context it batches and remembers. With an EntityManager,
 * such as a job's `tx`, it batches and remembers nothing, so a handler sees its own writes.
 */
export type LoaderScope = RequestContext | EntityManager;

export type LoaderKey = string | number;

/** Reads by key. The keys that are asked for in one tick and one scope share a statement. */
export interface Loader<Value, Args = object> {
  /** The key's value. `scope` is a resolver's `@Context()`, or a manager such as a job's `tx`. */
  load(scope: LoaderScope, key: LoaderKey, args?: Args): Promise<Value>;
}

const loadersOfManagers = new WeakMap<object, WeakMap<EntityManager, Map<object, unknown>>>();

/**
 * A loader with a query of your own. `fetch` gets the distinct keys that pass `keySchema` and
 * returns a value for each one it finds. Any other key loads as null and spoils no batch.
 *
 * @example
 * const stockOfBook = defineLoader(z.int(), async (db, ids) => {
 *   const rows = await db.findBy(Stock, { bookId: In(ids) });
 *   return new Map(rows.map((row) => [row.bookId, row.copies]));
 * });
 */
export function defineLoader<Key extends LoaderKey, Value>(
  keySchema: z.ZodType<Key>,
  fetch: (db: EntityManager, keys: Key[]) => Promise<Map<Key, Value>>,
): Loader<Value | null> {
  const load = batched(fetch);
  return {
    async load(scope, key) {
      const parsed = keySchema.safeParse(key);
      return parsed.success ? ((await load(scope, parsed.data)) ?? null) : null;
    },
  };
}

/** Gathers the keys asked for in one tick and one scope into one call of `fetch`. */
export function batched<Key extends LoaderKey, Value>(
  fetch: (db: EntityManager, keys: Key[]) => Promise<Map<Key, Value>>,
): (scope: LoaderScope, key: Key) => Promise<Value | undefined> {
  return (scope, key) => {
    const loaders = loadersOf(scope);
    let loader = loaders.get(fetch) as DataLoader<Key, Value | undefined> | undefined;
    if (!loader) {
      loader = new DataLoader(
        async (keys) => {
          const found = await fetch(managerOf(scope), [...new Set(keys)]);
          return keys.map((each) => found.get(each));
        },
        { cache: scope instanceof RequestContext },
      );
      loaders.set(fetch, loader);
    }
    return loader.load(key);
  };
}

export function managerOf(scope: LoaderScope): EntityManager {
  return scope instanceof RequestContext ? scope.db : scope;
}

function loadersOf(scope: LoaderScope): Map<object, unknown> {
  if (scope instanceof RequestContext) return scope.loaders;
  // A batch is read where its first key was asked for, and one manager serves many transactions.
  const { savepoint, transaction } = execution.getStore() ?? {};
  const place = savepoint ?? (scope.queryRunner ? scope : (transaction ?? scope));
  const byManager = loadersOfManagers.get(place) ?? new WeakMap();
  const loaders = byManager.get(scope) ?? new Map<object, unknown>();
  loadersOfManagers.set(place, byManager.set(scope, loaders));
  return loaders;
}
