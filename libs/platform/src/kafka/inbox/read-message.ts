import type { Batch } from 'kafkajs';
import { isUtf8 } from 'node:buffer';
import { hash, randomUUID } from 'node:crypto';
import {
  groupRef,
  type JobMeta,
  type MessageSource,
  type NewJob,
  type StoredBytes,
} from '../../jobs/job.js';
import { describeError } from '../../util/errors.js';
import type { Subscription } from './subscription.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

export interface Message {
  partition: number;
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  headers?: Record<string, unknown>;
}

/** A message as it will be stored: as a job, or as a dead letter if it has an error. */
export interface InboxEntry extends Omit<NewJob, 'payload'> {
  /** Equal for duplicates. Hex. */
  identity: string;
  outcome: { payload: string } | { error: string; value: Buffer | null };
}

export function messagesOf({ partition, messages }: Batch): Message[] {
  return messages.map(({ offset, timestamp, key, value, headers }) => {
    return { partition, offset, timestamp, key, value, headers };
  });
}

/** Never throws, whatever the bytes. */
export function readMessage(subscription: Subscription, message: Message): InboxEntry {
  const { name: topic, type, queue } = subscription;
  const { partition, offset, timestamp } = message;
  const key = message.key && toStored(message.key);
  const headers = readHeaders(message.headers ?? {});
  const source: MessageSource = { topic, partition, offset, timestamp, key, headers };
  const meta: JobMeta = { source };
  if (typeof headers.traceparent === 'string') meta.traceparent = headers.traceparent;

  // With no key there is nothing to group by, so the message keeps its partition's order.
  const keyed = typeof key === 'string' ? key : message.key;
  const identity = headers.ce_id
    ? [topic, headers.ce_source ?? null, headers.ce_id]
    : [topic, partition, offset, timestamp];
  return {
    ...groupRef(queue, keyed?.length ? keyed : `${topic}#${partition}`),
    id: randomUUID(),
    type,
    meta: JSON.stringify(meta),
    identity: hash('sha256', JSON.stringify(identity)).slice(0, 32),
    outcome: admit(subscription, message.value),
  };
}

/** What becomes of a message's value, on arrival and when a dead letter is replayed. */
export function admit(subscription: Subscription, value: Buffer | null): InboxEntry['outcome'] {
  try {
    return { payload: subscription.admit(value && utf8.decode(value)) };
  } catch (error) {
    return { error: describeError(error), value };
  }
}

export function toBytes(stored: StoredBytes): Buffer {
  return typeof stored === 'string' ? Buffer.from(stored) : Buffer.from(stored.base64, 'base64');
}

function toStored(bytes: Buffer): StoredBytes {
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') };
}

function readHeaders(headers: Record<string, unknown>): MessageSource['headers'] {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => {
      if (Buffer.isBuffer(value)) return [name, toStored(value)];
      // For a header named like a method of Object, kafkajs lists that method among its values.
      const values = [value]
        .flat()
        .filter((it) => Buffer.isBuffer(it))
        .map(toStored);
      return [name, values.length > 1 ? values : (values[0] ?? null)];
    }),
  );
}
