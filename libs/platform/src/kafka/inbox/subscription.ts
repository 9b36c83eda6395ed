import type { Tenant } from '../../jobs/job.js';
import type { Encoding } from '../../topic/encoding.js';
import type { MessageId } from '../../topic/message-id.js';
import type { TopicSpec } from '../layout.js';
import type { Start } from '../start/start.js';
import type { RawMessage } from './raw-message.js';

/** The group of a message that has no order to keep. */
export const ANY_GROUP = Symbol('any group');

/** How one topic's messages become jobs. */
export interface Subscription extends TopicSpec {
  type: string;
  queue: string;
  /** Without the prefix. By default the service and the topic name it. */
  consumerGroup?: string;
  /** By default the oldest message, which needs no record. */
  from?: Start;
  filter?: (message: RawMessage) => boolean;
  id?: MessageId;
  /** Takes a job's payload, and gives its group in place of the message's key, or `ANY_GROUP`. */
  group?: (payload: string) => unknown;
  /** The same for the value of an invalid message, which is parsed but breaks the contract. */
  guessGroup?: (value: never) => unknown;
  /** Takes a job's payload and its message, and gives its tenant. */
  fairBy?: (payload: string, message: RawMessage) => Tenant;
  /** By default an invalid message holds its group. */
  whenInvalid?: 'block' | 'skip';
  /** Turns a message's value, or null for a tombstone, into a job's payload. Throws if invalid. */
  admit(value: string | null): string;
  /** In place of `admit`, for a handler with no contract, whose values need not be text. */
  admitBytes?(value: Buffer): string;
  encoding?: Encoding;
}

export function messageJobType(topic: string): string {
  return `message:${topic}`;
}
