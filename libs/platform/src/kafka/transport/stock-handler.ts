import { KafkaContext, KafkaParser } from '@nestjs/microservices';
import { isUtf8 } from 'node:buffer';
import type { Invoke } from '../../jobs/decorators.js';
import type { Handler } from '../../jobs/handlers.js';
import { DEFAULT_QUEUE, metaOf, type Job, type MessageSource } from '../../jobs/job.js';
import { resolvePolicy } from '../../jobs/policy.js';
import { restoreIntegers } from '../../util/exact-json.js';
import { checkOptionNames } from '../../util/option-names.js';
import { toBytes } from '../inbox/read-message.js';
import { messageJobType, type Subscription } from '../inbox/subscription.js';
import { CONSUMER_OPTIONS, consumerOf, type ConsumerOptions } from './consumer-options.js';

/**
 * What a stock handler can say in Nest's extras, under `inbox`.
 *
 * @example
 * EventPattern('orders', { inbox: { external: true, from: { group: 'billing-server' } } })
 */
export interface StockOptions extends ConsumerOptions {
  /** Treats the topic as `defineExternalTopic` would. */
  external?: boolean;
}

type ContextArgs = ConstructorParameters<typeof KafkaContext>[0];

const parser = new KafkaParser();
const utf8 = new TextDecoder();
/** Nest's own limit. */
const MAX_BINARY_BYTES = 16 * 2 ** 20;

/** A `KafkaContext` with no client behind it: by the time a handler runs, Kafka's part is done. */
class StoredKafkaContext extends KafkaContext {
  override getConsumer(): never {
    throw new Error('There is no consumer here: offsets are committed when a message is stored');
  }

  override getProducer(): never {
    throw new Error('There is no producer here: publish through the Outbox');
  }
}

/** Serves a plain `@EventPattern('topic')` with the arguments that Nest's own transport gives it. */
export function stockHandler(
  topic: string,
  invoke: Invoke,
  options: StockOptions = {},
): { handler: Handler; subscription: Subscription } {
  checkOptionNames(`The "inbox" of "${topic}"`, options, ['external', ...CONSUMER_OPTIONS]);
  const type = messageJobType(topic);
  const queue = DEFAULT_QUEUE;
  const run = ([job]: Job[]): Promise<void> => {
    const message = parseMessage(job as Job);
    const heartbeat = (): Promise<void> => Promise.resolve();
    const args = [message, message.partition, topic, undefined, heartbeat, undefined];
    return invoke(message.value, new StoredKafkaContext(args as unknown as ContextArgs));
  };
  return {
    handler: { type, queue, policy: resolvePolicy(topic, {}, false), run },
    subscription: {
      ...consumerOf(topic, options),
      name: topic,
      external: options.external,
      type,
      queue,
      admit: (value) => JSON.stringify(value),
      admitBytes,
    },
  };
}

/**
 * With no contract the value need not be JSON, so the payload is its text as a JSON string, or
 * else a Buffer's own JSON. `Buffer.from` restores either.
 */
function admitBytes(value: Buffer): string {
  if (isUtf8(value)) return JSON.stringify(utf8.decode(value));
  if (value.length <= MAX_BINARY_BYTES) return JSON.stringify(value);
  throw new Error(`The value has ${value.length} bytes, and Nest's limit is ${MAX_BINARY_BYTES}`);
}

/** A handler with a contract, which another release may have, stores the value's JSON as it is. */
function storedValue(payload: string): Buffer | null {
  const stored = JSON.parse(payload) as string | (ArrayLike<number> & { type?: unknown }) | null;
  if (stored === null) return null;
  return Buffer.from(typeof stored === 'string' || stored.type === 'Buffer' ? stored : payload);
}

function parseMessage(job: Job): { partition: number; value: unknown } {
  const { key, headers, ...position } = metaOf(job).source as MessageSource;
  const value = storedValue(job.payload);
  const rawHeaders = Object.entries(headers).map(([name, stored]) => [
    name,
    Array.isArray(stored) ? stored.map(toBytes) : stored && toBytes(stored),
  ]);
  const message = parser.parse<{ partition: number; value: unknown }>({
    ...position,
    key: key && toBytes(key),
    value,
    headers: Object.fromEntries(rawHeaders) as unknown,
  });
  // Nest's parser rounds an integer beyond 2^53, and leaves a bare one as text.
  const isJson = typeof message.value === 'object' && !Buffer.isBuffer(message.value);
  if (isJson) restoreIntegers(message.value, String(value));
  return message;
}
