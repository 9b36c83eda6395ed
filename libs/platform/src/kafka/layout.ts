import { DEFAULT_PARTITIONS, type Topic } from '../topic/define-topic.js';
import { toMillis } from '../util/duration.js';
import type { Access } from './client/index.js';
import { kafkaNameOf, type Naming } from './names.js';

/** What a service needs of a topic. One that has no contract has little more than a name. */
export interface TopicSpec extends Partial<
  Pick<Topic, 'partitions' | 'unsized' | 'retention' | 'compact' | 'external'>
> {
  name: string;
  /** Caps `KAFKA_PARTITIONS`. */
  mostPartitions?: number;
  /** What the service does with it. The library's own topic is only described. */
  access?: Access;
}

/** How a topic should look in Kafka. */
export interface Layout {
  /** With the prefix. */
  name: string;
  /** Whether someone else owns it, so that how it is set up is not checked. */
  external: boolean;
  /** Whether the service waits for that owner to create it. */
  createdElsewhere: boolean;
  /** How many it is created with. */
  partitions: number;
  /** Whether another count is a fault. */
  exact: boolean;
  /** Those of Kafka's settings that the contract states. */
  config: Record<string, string>;
}

/** Applies the settings to a contract. */
export function layoutOf(
  settings: Naming & { KAFKA_PARTITIONS?: number; KAFKA_CREATE_EXTERNAL_TOPICS?: boolean },
  spec: TopicSpec,
): Layout {
  const { external = false, unsized, mostPartitions = Infinity } = spec;
  // The setting sizes new topics only, so that a stack whose topics exist can start to use it.
  const stated = unsized && (external || settings.KAFKA_PARTITIONS) ? undefined : spec.partitions;
  return {
    name: kafkaNameOf(settings, spec),
    external,
    createdElsewhere: external && !settings.KAFKA_CREATE_EXTERNAL_TOPICS,
    partitions: stated ?? Math.min(settings.KAFKA_PARTITIONS ?? DEFAULT_PARTITIONS, mostPartitions),
    exact: stated !== undefined,
    config: configOf(spec),
  };
}

/** A phrase for each of the layout's settings that has another value in `actual`. */
export function configDifferences({ config }: Layout, actual: Record<string, string>): string[] {
  const sorted = (list: string): string =>
    list
      .split(/\s*,\s*/)
      .sort()
      .join();
  return Object.entries(config)
    .filter(([name, wanted]) => sorted(actual[name] ?? wanted) !== wanted)
    .map(([name, wanted]) => `${name}=${actual[name]}, but its contract says ${wanted}`);
}

function configOf({ retention, compact }: TopicSpec): Layout['config'] {
  const config: Layout['config'] = {};
  const expires = retention !== undefined && retention !== 'forever';
  if (retention) config['retention.ms'] = String(expires ? Math.round(toMillis(retention)) : -1);
  // Kafka ignores the retention of a topic that is only compacted.
  if (compact) config['cleanup.policy'] = expires ? 'compact,delete' : 'compact';
  else if (retention || compact === false) config['cleanup.policy'] = 'delete';
  return config;
}
