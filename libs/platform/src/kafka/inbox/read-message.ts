import { isUtf8 } from 'node:buffer';
import { hash, randomUUID } from 'node:crypto';
import type { Propagation } from '../../app/propagation.js';
import {
  groupRef,
  type JobMeta,
  type MessageSource,
  type NewJob,
  type Provenance,
  type Refusal,
  type StoredBytes,
} from '../../jobs/job.js';
import type { Message } from '../client/index.js';
import type { Reader } from '../formats/reader.js';
import { admit, type Admission } from './admit.js';
import { ANY_GROUP, type Subscription } from './subscription.js';
import type { Lineage } from './topic-ids.js';

/** The `meta` of a dead letter that holds a whole batch, from `source.offset` on. */
export interface KeptBatchMeta extends JobMeta {
  batch?: { topicId?: string };
}

/** A message as it will be stored: as a job, or as a dead letter. */
export interface InboxEntry extends Omit<NewJob, 'payload'> {
  /** Equal for duplicates. Hex. */
  identity: string;
  /** The message's timestamp, where that is a part of `identity`. */
  sentAt: number | undefined;
  outcome: Admission['outcome'];
  /** Set where the outcome is an error. */
  refused?: Refusal;
  /** A refused message that is not a dead letter holds its place in its group. */
  isDead?: boolean;
}

/** Undefined for a message that the filter drops. Never throws, whatever the bytes. */
export function readMessage(
  subscription: Subscription,
  reader: Reader,
  message: Message,
  propagation: Propagation,
  { topicId, epochsAfter }: Lineage,
  provenanceOf: (source: MessageSource, context: JobMeta['context']) => Provenance,
): InboxEntry | undefined {
  const { name: topic, type, queue } = subscription;
  const { partition, offset, timestamp, epoch, value, unreadable } = message;
  const sentKey = message.key && toStored(message.key);
  const key = (message.key && reader.key(message.key, message.headers)) ?? sentKey;
  const headers = readHeaders(message.headers);
  const source: MessageSource = { topic, partition, offset, timestamp, key, headers };
  if (sentKey && key !== sentKey) source.encodedKey = sentKey;
  const record = unreadable ? undefined : recordOf(reader, message);
  if (record !== undefined) source.record = record;
  const admission: Admission | undefined = unreadable
    ? { outcome: { error: unreadable, value } }
    : admit(subscription, reader, source, value);
  if (!admission) return undefined;

  const meta: KeptBatchMeta = unreadable ? { batch: { topicId }, source } : { source };
  if (typeof headers.traceparent === 'string') meta.traceparent = headers.traceparent;
  meta.context = propagation.ofMessage(headers);

  // With no key there is nothing to group by, so the message keeps its partition's order.
  const chosen = admission.group === ANY_GROUP ? randomUUID() : admission.group;
  const keyed = chosen ?? (typeof key === 'string' ? key : message.key);
  const id =
    admission.id ?? (headers.ce_id ? [headers.ce_source ?? null, headers.ce_id] : undefined);
  const identity = [topic, ...(id ?? [partition, offset, timestamp])];
  if (topicId && !id) identity.push(topicId);
  if (epoch !== undefined && !id && Number(timestamp) > epochsAfter) identity.push(epoch);
  // Or the batch would pass for its first message, which is yet to be stored.
  if (unreadable) identity.push('batch');
  const refusal = unreadable ? 'batch' : 'message';
  const refused = 'error' in admission.outcome ? refusal : undefined;
  return {
    ...groupRef(queue, keyed?.length ? keyed : `${topic}#${partition}`),
    id: randomUUID(),
    type,
    tenant: admission.tenant,
    meta: JSON.stringify(meta),
    identity: hash('sha256', JSON.stringify(identity)).slice(0, 32),
    sentAt: id ? undefined : Number(timestamp),
    outcome: admission.outcome,
    refused,
    // The keys in a batch are unknown, so it has no group to hold.
    isDead: refused === 'batch' || (refused && subscription.whenInvalid === 'skip'),
    ...provenanceOf(source, meta.context),
  };
}

export function toBytes(stored: StoredBytes): Buffer {
  return typeof stored === 'string' ? Buffer.from(stored) : Buffer.from(stored.base64, 'base64');
}

function recordOf(reader: Reader, { value, headers }: Message): string | undefined {
  try {
    return value ? reader.record(value, headers) : undefined;
  } catch {
    // Whoever needs the name meets the same error, which makes the message invalid.
    return undefined;
  }
}

function toStored(bytes: Buffer): StoredBytes {
  return isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') };
}

function readHeaders(headers: Message['headers']): MessageSource['headers'] {
  return Object.fromEntries(
    Array.from(headers ?? [], ([name, bytes]) => {
      const values = bytes.map(toStored);
      return [name, values.length > 1 ? values : (values[0] ?? null)];
    }),
  );
}
