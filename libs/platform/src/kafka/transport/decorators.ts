import { bind, type HandlerDecorator } from '../../jobs/decorators.js';
import type { BatchContext } from '../../jobs/job-context.js';
import { checkFairBy, checkName } from '../../jobs/define-job.js';
import { InvalidMessageError } from '../../jobs/errors.js';
import { DEFAULT_QUEUE, type Tenant } from '../../jobs/job.js';
import type { Policy } from '../../jobs/policy.js';
import type { Topic } from '../../topic/define-topic.js';
import { checkMessageId, type MessageId } from '../../topic/message-id.js';
import { describeError } from '../../util/errors.js';
import { checkOptionNames } from '../../util/option-names.js';
import type { RawMessage } from '../inbox/raw-message.js';
import { messageJobType, type Subscription } from '../inbox/subscription.js';
import { CONSUMER_OPTIONS, consumerOf, type ConsumerOptions } from './consumer-options.js';

/** How a topic's messages become jobs, and how those run. */
export interface MessageOptions<T = unknown> extends ConsumerOptions {
  /** In `default`, a key's messages from all topics, and its jobs, wait in one line. */
  queue?: string;
  /**
   * Attempts, backoff, timeout and the rest, as for any job.
   *
   * @example
   * policy: { attempts: 5, commit: 'shared' }
   */
  policy?: Policy;
  /**
   * Says which messages are wanted. The others are counted and dropped before the contract sees them.
   *
   * @example
   * filter: ({ headers }) => headers.ce_type === 'customer.moved'
   */
  filter?: (message: RawMessage) => boolean;
  /**
   * Takes the job's group from the message's value, in place of its key.
   *
   * @example
   * group: (order) => order.customerId
   */
  group?: (message: NonNullable<T>) => string | number | bigint;
  /**
   * Gives a message's tenant. The tenants that have work take turns, however many keys each has.
   *
   * @example
   * fairBy: (order) => order.shopId
   * fairBy: (_, { headers }) => headers['x-tenant-id']
   */
  fairBy?: (message: NonNullable<T>, raw: RawMessage) => Tenant;
  /** Where a message's id is, in place of what the contract says. */
  id?: MessageId;
}

/**
 * Makes a controller's method the handler of a topic. The message's key is the job's group. The
 * method's `@Payload()` is the message, and its `@Ctx()` a `JobContext`.
 *
 * @example
 * OnMessage(Orders, { from: 'latest', policy: { attempts: 5 } })
 */
export function OnMessage<T>(
  topic: Topic<T>,
  options: MessageOptions<NoInfer<T>> = {},
): HandlerDecorator<T> {
  return bindTopic(topic, options, false);
}

/**
 * Like `OnMessage`, for a method that takes many messages at once, those of each key in order. Its
 * `@Payload()` is their list, and its `@Ctx()` a `BatchContext`.
 *
 * @example
 * OnMessageBatch(Gps, { policy: { batch: 500 } })
 */
export function OnMessageBatch<T>(
  topic: Topic<T>,
  options: MessageOptions<NoInfer<T>> = {},
): HandlerDecorator<T[], BatchContext> {
  return bindTopic(topic, options, true);
}

function bindTopic<T, Payload, Context>(
  topic: Topic<T>,
  options: MessageOptions<T>,
  batched: boolean,
): HandlerDecorator<Payload, Context> {
  const names = [
    'queue',
    'policy',
    'filter',
    'group',
    'fairBy',
    'id',
    ...CONSUMER_OPTIONS,
  ] as const;
  checkOptionNames(`The handler of "${topic.name}"`, options, names);
  const subscription = subscriptionOf(topic, options);
  const { type, queue } = subscription;
  const decode = (payload: string): T => decodeStored(topic, payload);
  const { policy = {} } = options;
  return bind(topic.name, { type, queue, policy, batched, decode }, { subscription, topic });
}

export function subscriptionOf<T>(topic: Topic<T>, options: MessageOptions<T>): Subscription {
  const { name } = topic;
  const { queue = DEFAULT_QUEUE, group } = options;
  const fairBy = checkFairBy(`"${name}"`, options.fairBy);
  // A message's admission asks up to three questions about it, one after another.
  let last: { payload: string; message: NonNullable<T> } | undefined;
  const decode = (payload: string): NonNullable<T> => {
    if (last?.payload !== payload) {
      last = { payload, message: decodeMessage(topic, payload) as NonNullable<T> };
    }
    return last.message;
  };
  const admit = (value: string | null): string => {
    last = undefined;
    decode(value ?? 'null');
    return value ?? 'null';
  };
  return {
    ...topic,
    ...consumerOf(name, options),
    type: messageJobType(name),
    queue: checkName('Queue', queue),
    admit,
    filter: options.filter,
    id: checkMessageId(name, options.id) ?? topic.id,
    group: group && ((payload) => group(decode(payload))),
    fairBy: fairBy && ((payload, raw) => fairBy(decode(payload), raw)),
    guessGroup: group,
    whenInvalid: options.policy?.whenInvalid,
  };
}

/** A stock handler, which the topic may have had until this release, stores a value's text as a JSON string. */
export function decodeStored<T>(topic: Topic<T>, payload: string): T {
  try {
    return decodeMessage(topic, payload);
  } catch (error) {
    if (!/^"\s*[{[]/.test(payload)) throw error;
    return decodeMessage(topic, JSON.parse(payload) as string);
  }
}

/** On arrival, and again for each run: a release with a stricter contract may have come between. */
function decodeMessage<T>({ codec }: Topic<T>, payload: string): T {
  try {
    return codec.decode(payload);
  } catch (error) {
    const tombstone =
      payload === 'null' ? ' (it is a tombstone, and the schema is not nullable)' : '';
    throw new InvalidMessageError(describeError(error) + tombstone);
  }
}
