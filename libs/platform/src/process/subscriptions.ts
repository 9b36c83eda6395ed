import { isDeepStrictEqual } from 'node:util';
import type { Handler } from '../jobs/handlers.js';
import { ANY_GROUP, type Subscription } from '../kafka/inbox/subscription.js';
import { consumerOf } from '../kafka/transport/consumer-options.js';
import { subscriptionOf } from '../kafka/transport/decorators.js';
import type { Topic } from '../topic/define-topic.js';
import type { Listener } from './listener.js';

type Consumer = Pick<Subscription, 'from' | 'consumerGroup'>;

/** A topic's `@OnMessage` handler. */
export interface Plain {
  handler: Handler;
  subscription: Subscription;
}

/** The one subscription through which a topic's processes, and its plain handler, all read it. */
export function subscriptionFor(topic: Topic, listeners: Listener[], plain?: Plain): Subscription {
  const stated = listeners.flatMap(({ steps }) =>
    steps.map(({ consumer }) => consumerOf(topic.name, consumer)),
  );
  if (plain) {
    checkShared(topic, listeners, plain);
    return { ...plain.subscription, ...agree(topic, [plain.subscription, ...stated]) };
  }
  const policy = { whenInvalid: whenInvalidFor(listeners) };
  const subscription = { ...subscriptionOf(topic, { policy }), ...agree(topic, stated) };
  const [only, second] = listeners;
  if (!only || second) return { ...subscription, queue: subscription.type };
  // A message that is for no process has nothing to wait for.
  const group = (payload: string): unknown => [...only.address(payload).keys()][0] ?? ANY_GROUP;
  const guessGroup = (value: unknown): unknown => only.guess(value);
  return { ...subscription, queue: only.process.queue, group, guessGroup };
}

/** An invalid message is skipped only if none of the processes that read it would wait for it. */
export function whenInvalidFor(listeners: Listener[]): 'block' | 'skip' {
  return listeners.every(({ process }) => process.policy.whenInvalid === 'skip') ? 'skip' : 'block';
}

function agree({ name }: Topic, consumers: Consumer[]): Consumer {
  const valueOf = <Option extends keyof Consumer>(option: Option): Consumer[Option] => {
    const [value, ...others] = consumers.map((it) => it[option]).filter((it) => it !== undefined);
    if (others.every((other) => isDeepStrictEqual(other, value))) return value;
    throw new Error(`The handlers of "${name}" share one consumer, but differ in its "${option}"`);
  };
  return { from: valueOf('from'), consumerGroup: valueOf('consumerGroup') };
}

/** The plain handler's job carries each message to the processes, so it must get every one. */
function checkShared(topic: Topic, listeners: Listener[], { handler, subscription }: Plain): void {
  const skipsAlone = subscription.whenInvalid === 'skip' && whenInvalidFor(listeners) === 'block';
  const obstacle =
    ('admitBytes' in subscription && 'is a stock @EventPattern. Use @OnMessage') ||
    (subscription.filter && 'has a "filter". Sift the messages in the handler') ||
    (skipsAlone && `skips invalid messages. Give both the same "whenInvalid"`) ||
    (handler.policy.keep === 'latest' && 'keeps only the latest. Have it enqueue a job that does');
  if (!obstacle) return;
  throw new Error(
    `Process "${listeners[0]?.process.name}" shares "${topic.name}" with ` +
      `${handler.method ?? 'a handler'}, which ${obstacle}.`,
  );
}
