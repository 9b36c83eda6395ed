import { type HandlerDecorator } from '../../jobs/decorators.js';
import type { Policy } from '../../jobs/policy.js';
import type { Topic } from '../../topic/define-topic.js';
export interface MessageOptions {
    queue?: string;
    policy?: Policy;
}
export declare function OnMessage<T>(topic: Topic<T>, options?: MessageOptions): HandlerDecorator<T>;
export declare function OnMessageBatch<T>(topic: Topic<T>, options?: MessageOptions): HandlerDecorator<T[]>;
