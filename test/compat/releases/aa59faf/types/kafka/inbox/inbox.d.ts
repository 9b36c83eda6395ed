import { LibraryPool } from '../../database/library-pool.js';
import { Hints } from '../../jobs/enqueue/hints.js';
import { Metrics } from '../../observability/metrics.js';
import { StoreTimes } from './store-times.js';
import { type Message } from './read-message.js';
import type { Subscription } from './subscription.js';
export declare class Inbox {
    private readonly pool;
    private readonly hints;
    readonly subscriptions: Map<string, Subscription>;
    readonly times: StoreTimes;
    private readonly logger;
    private readonly received;
    private readonly storeTime;
    constructor(pool: LibraryPool, hints: Hints, metrics: Metrics);
    store(subscription: Subscription, messages: Message[], { again }?: {
        again?: boolean | undefined;
    }): Promise<number>;
}
