import type { TopicSpec } from '../topics.js';

/** How one topic's messages become jobs. */
export interface Subscription extends TopicSpec {
  type: string;
  queue: string;
  /** Turns a message's value, or null for a tombstone, into a job's payload. Throws if invalid. */
  admit(value: string | null): string;
}

export function messageJobType(topic: string): string {
  return `message:${topic}`;
}
