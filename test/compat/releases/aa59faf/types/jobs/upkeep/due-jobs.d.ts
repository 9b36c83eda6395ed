import { LibraryPool } from '../../database/library-pool.js';
import { Loop } from '../../util/loop.js';
import { Hints } from '../enqueue/hints.js';
export declare class DueJobs {
    private readonly pool;
    private readonly hints;
    readonly loop: Loop;
    constructor(pool: LibraryPool, hints: Hints);
    step(): Promise<number>;
}
