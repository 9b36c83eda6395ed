import kafkajs, { type Admin } from 'kafkajs';
import { Environment, type Variables } from '../../settings/environment.js';
import { withAdmin } from '../client/kafka-connection.js';
import { KafkaSettings } from '../kafka-settings.js';

export interface TopicReport {
  name: string;
  partitions: number;
  /** Of the partition that has fewest. */
  replicas: number;
  minInSync: number;
  /** Partitions with a replica that has fallen behind, or with no leader. */
  underReplicated: number;
}

export interface ClusterReport {
  brokers: number;
  /** Those of the topics asked for that exist. */
  topics: TopicReport[];
}

/** What the brokers hold, for a tool. It creates and changes nothing. */
export function describeCluster(variables: Variables, names: string[]): Promise<ClusterReport> {
  return withAdmin(new KafkaSettings(new Environment(variables)), async (admin) => {
    const { brokers } = await admin.describeCluster();
    // Asking for a topic by name would create it on a broker that allows that.
    const { topics: all } = await admin.fetchTopicMetadata();
    const topics: TopicReport[] = [];
    for (const { name, partitions } of all.filter((topic) => names.includes(topic.name))) {
      topics.push({
        name,
        partitions: partitions.length,
        replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
        minInSync: await minInSync(admin, name),
        underReplicated: partitions.filter(
          ({ leader, isr, replicas }) => leader < 0 || isr.length < replicas.length,
        ).length,
      });
    }
    return { brokers: brokers.length, topics };
  });
}

async function minInSync(admin: Admin, name: string): Promise<number> {
  const type = kafkajs.ConfigResourceTypes.TOPIC;
  const { resources } = await admin.describeConfigs({
    resources: [{ type, name, configNames: ['min.insync.replicas'] }],
    includeSynonyms: false,
  });
  return Number(resources[0]?.configEntries[0]?.configValue);
}
