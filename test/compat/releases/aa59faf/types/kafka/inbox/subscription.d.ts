import type { TopicSpec } from '../topics.js';
export interface Subscription extends TopicSpec {
    type: string;
    queue: string;
    admit(value: string | null): string;
}
export declare function messageJobType(topic: string): string;
