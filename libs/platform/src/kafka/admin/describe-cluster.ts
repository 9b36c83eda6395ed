import { Environment, type Variables } from '../../settings/environment.js';
import { topicIn, withAdmin } from '../client/index.js';
import { KafkaSettings } from '../kafka-settings.js';

const SETTINGS = ['min.insync.replicas', 'retention.ms', 'cleanup.policy'];

export interface TopicReport {
  name: string;
  partitions: number;
  /** Of the partition that has fewest. */
  replicas: number;
  minInSync: number;
  /** Its retention and its cleanup policy, by Kafka's names. */
  config: Record<string, string>;
  /** Partitions with a replica that has fallen behind, or with no leader. */
  underReplicated: number;
}

/** What `describeCluster` has found. */
export interface ClusterReport {
  /** How many brokers the cluster lists. */
  brokers: number;
  /** Those of the topics asked for that exist. */
  topics: TopicReport[];
}

/** What the brokers hold, for a tool. It creates and changes nothing. `external` is among `names`. */
export function describeCluster(
  variables: Variables,
  names: string[],
  external: string[] = [],
): Promise<ClusterReport> {
  return withAdmin(new KafkaSettings(new Environment(variables)), async (admin) => {
    const cluster = await admin.describe(names);
    const topics: TopicReport[] = [];
    for (const { name, partitions } of [...new Set(names)].flatMap(
      (it) => topicIn(cluster, it) ?? [],
    )) {
      // An external topic's owner need not let us read them.
      const config = await admin.config(name, external.includes(name) ? [] : SETTINGS);
      topics.push({
        name,
        partitions: partitions.length,
        replicas: Math.min(...partitions.map(({ replicas }) => replicas)),
        minInSync: Number(config['min.insync.replicas']),
        config,
        underReplicated: partitions.filter(
          ({ leader, inSync, replicas }) => leader === undefined || inSync < replicas,
        ).length,
      });
    }
    return { brokers: cluster.brokers.length, topics };
  });
}
