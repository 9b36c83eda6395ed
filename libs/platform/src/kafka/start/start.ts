import { z } from 'zod';

/** The oldest message that Kafka still has, the first that comes after the service's start, or a time. */
export type StartInTopic = 'earliest' | 'latest' | Date;

/** Goes on where another consumer group stopped, once that group has no member left on the topic. */
export interface StartAfterGroup {
  /** Its whole name in Kafka. `KAFKA_PREFIX` is not put before it. */
  group: string;
  /**
   * Where a partition starts in which that group has no offset. Without this it is read from its
   * oldest message, and a group with no offset at all is taken for a mistake in its name.
   */
  otherwise?: StartInTopic;
}

/** Where a consumer begins, the first time that the service runs with it. */
export type Start = StartInTopic | StartAfterGroup;

const inTopic = z.union([z.enum(['earliest', 'latest']), z.date().min(new Date(0))]);
const afterGroup = z.strictObject({ group: z.string().min(1), otherwise: inTopic.optional() });

/** Returns `from`, unless it names no place. */
export function checkStart(topic: string, from: Start): Start {
  if (z.union([inTopic, afterGroup]).safeParse(from).success) return from;
  throw new TypeError(
    `The "from" of the handler of "${topic}" must be 'earliest', 'latest', a valid Date or { group }`,
  );
}
