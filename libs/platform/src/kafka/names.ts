// Only Kafka sees the prefix. Job types, stored rows, headers and metrics have the contract's name.

/** The one setting that names depend on. */
export interface Naming {
  readonly KAFKA_PREFIX?: string;
}

/** A topic's name in Kafka. */
export function kafkaNameOf(
  { KAFKA_PREFIX = '' }: Naming,
  { name, external }: { name: string; external?: boolean },
): string {
  return external ? name : KAFKA_PREFIX + name;
}

/** The name in Kafka of the group in which a service consumes a topic. */
export function consumerGroupOf(
  naming: Naming,
  service: { id: string },
  { name, consumerGroup }: { name: string; consumerGroup?: string },
): string {
  return kafkaNameOf(naming, { name: consumerGroup ?? `${service.id}-${name}-consumer-group` });
}
