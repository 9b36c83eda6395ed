import type { EntityManager } from 'typeorm';
import type { Caller } from '../auth/caller.js';
export declare class RequestContext {
    readonly db: EntityManager;
    readonly caller: Caller;
    readonly loaders: Map<object, unknown>;
    constructor(db: EntityManager, caller: Caller);
}
