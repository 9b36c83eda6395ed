import { isDeepStrictEqual } from 'node:util';
import type { Handler } from '../../jobs/handlers.js';
import type { Subscription } from './subscription.js';

/** A handler that reads a topic, and the subscription that it would have if it were alone. */
export interface Subscriber {
  subscription: Subscription;
  /** One of another type than the subscription's can make do with copies of the messages' jobs. */
  handler: Pick<Handler, 'type' | 'method' | 'policy'>;
}

/**
 * The one subscription that serves all of a topic's subscribers. Where their types differ, each
 * message's own job carries it to the others. Throws if they cannot share.
 */
export function sharedBy(subscribers: Subscriber[]): Subscription {
  const [first] = subscribers as [Subscriber];
  const consumer = {
    from: agreed(subscribers, 'from'),
    consumerGroup: agreed(subscribers, 'consumerGroup'),
  };
  if (subscribers.every(({ handler }) => handler.type === first.handler.type)) {
    return { ...first.subscription, ...consumer };
  }
  const carrier = subscribers.find((it) => it.handler.type === it.subscription.type);
  if (carrier) {
    for (const other of subscribers) if (other !== carrier) checkCarrier(carrier, other);
    return { ...carrier.subscription, ...consumer };
  }
  return {
    ...first.subscription,
    ...consumer,
    queue: first.subscription.type,
    group: undefined,
    guessGroup: undefined,
    whenInvalid: subscribers.every(skipsInvalid) ? 'skip' : 'block',
  };
}

function agreed<Option extends 'from' | 'consumerGroup'>(
  subscribers: Subscriber[],
  option: Option,
): Subscription[Option] | undefined {
  const [first, ...others] = subscribers
    .map(({ subscription }) => subscription)
    .filter((it) => it[option] !== undefined);
  if (!first || others.every((it) => isDeepStrictEqual(it[option], first[option]))) {
    return first?.[option];
  }
  throw new Error(
    `The handlers of "${first.name}" share one consumer, but differ in its "${option}"`,
  );
}

/** The carrier must get every message that the other one needs. */
function checkCarrier(carrier: Subscriber, other: Subscriber): void {
  const { subscription, handler } = carrier;
  const skipsAlone = skipsInvalid(carrier) && !skipsInvalid(other);
  const obstacle =
    ('admitBytes' in subscription && 'is a stock @EventPattern. Use @OnMessage') ||
    (subscription.filter && 'has a "filter". Sift the messages in the handler') ||
    (skipsAlone && `skips invalid messages. Give both the same "whenInvalid"`) ||
    (handler.policy.keep === 'latest' && 'keeps only the latest. Have it enqueue a job that does');
  if (!obstacle) return;
  throw new Error(
    `${other.handler.method} shares "${subscription.name}" with ` +
      `${handler.method ?? 'a handler'}, which ${obstacle}.`,
  );
}

function skipsInvalid({ subscription }: Subscriber): boolean {
  return subscription.whenInvalid === 'skip';
}
