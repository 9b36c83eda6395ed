import { bind, type HandlerDecorator } from '../../jobs/decorators.js';
import { checkName } from '../../jobs/define-job.js';
import { UnreadableMessageError } from '../../jobs/errors.js';
import { DEFAULT_QUEUE } from '../../jobs/job.js';
import type { Policy } from '../../jobs/policy.js';
import type { Topic } from '../../topic/define-topic.js';
import { describeError } from '../../util/errors.js';
import { messageJobType, type Subscription } from '../inbox/subscription.js';

export interface MessageOptions {
  /** In `default`, a key's messages from all topics, and its jobs, wait in one line. */
  queue?: string;
  policy?: Policy;
}

/** Makes a controller's method the handler of a topic. The message's key is the job's group. */
export function OnMessage<T>(topic: Topic<T>, options: MessageOptions = {}): HandlerDecorator<T> {
  return bindTopic(topic, options, false);
}

/** The same for a method that takes many messages at once, those of each key in order. */
export function OnMessageBatch<T>(
  topic: Topic<T>,
  options: MessageOptions = {},
): HandlerDecorator<T[]> {
  return bindTopic(topic, options, true);
}

function bindTopic<Payload>(
  topic: Topic,
  { queue = DEFAULT_QUEUE, policy = {} }: MessageOptions,
  batched: boolean,
): HandlerDecorator<Payload> {
  const { name, partitions, codec } = topic;
  const type = messageJobType(name);
  // Checked on arrival, and again here: a release with a stricter contract may have come between.
  const decode = (payload: string): unknown => {
    try {
      return codec.decode(payload);
    } catch (error) {
      const tombstone =
        payload === 'null' ? ' (it is a tombstone, and the schema is not nullable)' : '';
      throw new UnreadableMessageError(describeError(error) + tombstone);
    }
  };
  const admit = (value: string | null): string => {
    decode(value ?? 'null');
    return value ?? 'null';
  };
  const subscription: Subscription = {
    name,
    partitions,
    type,
    queue: checkName('Queue', queue),
    admit,
  };
  return bind(name, { type, queue, policy, batched, decode }, { subscription, topic });
}
