import type { Subscription } from '../inbox/subscription.js';
import { checkStart, type Start } from '../start/start.js';

/** What any handler of a topic can say about its consumer, with a contract or without. */
export interface ConsumerOptions {
  /**
   * Where to begin, the first time that the service runs with this consumer. By default `earliest`.
   *
   * @example
   * from: 'latest'
   * from: new Date('2026-03-01T00:00:00Z')
   * from: { group: 'billing-server' }
   */
  from?: Start;
  /** In place of `<service>-<topic>-consumer-group`. `KAFKA_PREFIX` still goes before it. */
  consumerGroup?: string;
}

export const CONSUMER_OPTIONS = ['from', 'consumerGroup'] as const;

/** Checks the options, and gives them as a subscription has them. */
export function consumerOf(
  topic: string,
  { from = 'earliest', consumerGroup }: ConsumerOptions,
): Pick<Subscription, 'from' | 'consumerGroup'> {
  if (consumerGroup?.trim() === '') {
    throw new TypeError(`The "consumerGroup" of the handler of "${topic}" is empty`);
  }
  return { consumerGroup, from: from === 'earliest' ? undefined : checkStart(topic, from) };
}
