import type { EntityManager } from 'typeorm';
import type { Caller } from '../auth/caller.js';

/** What `@Context()` gives a resolver. Each operation has its own. */
export class RequestContext {
  /** This request's DataLoaders, by definition. Emptied whenever rows may have changed. */
  readonly loaders = new Map<object, unknown>();

  constructor(
    /** The service's database, outside any transaction. */
    readonly db: EntityManager,
    /** Who sent the operation. */
    readonly caller: Caller,
  ) {}
}
