import { ORIGINS } from '../jobs/job.js';
import type { TopicSpec } from './layout.js';

/** Holds no messages. Its partitions stand for the origins, and a service's group shares them out. */
export const ORIGINS_TOPIC: TopicSpec = { name: 'job-origins', mostPartitions: ORIGINS };

/**
 * The origins that go with some of the topic's partitions, when it has `count` in all. With 100,
 * each is the origin of its own number.
 */
export function originsOf(partitions: ReadonlySet<number>, count: number): Set<number> {
  const origins = Array.from({ length: ORIGINS }, (_, origin) => origin);
  return new Set(origins.filter((origin) => partitions.has(origin % count)));
}
