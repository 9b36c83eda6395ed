import kafkajs from 'kafkajs';
import type { KafkaSettings } from '../kafka-settings.js';
import { Brokers } from './brokers.js';
import { topicIn, type BrokerError, type ClusterState, type TopicState } from './cluster-state.js';
import { hasNewerMembers } from './newer-protocol.js';
import { onGroup, onTopic } from './permissions.js';
import { errorOf, request, throwIfFailed } from './requests.js';

const TIMESTAMPS = { oldest: -2, end: -1 };
const READ_COMMITTED = 1;
const TOPIC_RESOURCE = 2;
const CREATE_MS = 5000;

export interface NewTopic {
  name: string;
  partitions: number;
  replicas: number;
  /** Kafka's settings for a topic, such as `min.insync.replicas`. */
  config: Record<string, string>;
}

interface OffsetsReply {
  errorCode?: number;
  responses: { partitions: { partition: number; errorCode: number; offset: string }[] }[];
}

interface CreateReply {
  topicErrors: { topic: string; errorCode: number; errorMessage?: string | null }[];
}

interface GroupsReply {
  groups: { errorCode: number; members: { memberMetadata: Buffer | null }[] }[];
}

interface ConfigsReply {
  resources: {
    errorCode: number;
    configEntries: { configName: string; configValue: string | null }[];
  }[];
}

/** Administers the topics that it is told of. No other topic's state can make a call fail. */
export class Admin {
  private readonly brokers: Brokers;

  /** It connects when first used, and stays connected until `close`. */
  constructor(settings: KafkaSettings) {
    this.brokers = new Brokers(settings, 'waybill-admin');
  }

  /** The brokers, and the named topics. It creates none, and a partition may lack a leader. */
  describe(names: string[]): Promise<ClusterState> {
    return this.brokers.describe(names);
  }

  /** Resolves when any broker answers. */
  ping(): Promise<void> {
    return this.brokers.ping();
  }

  /** As `describe`, for one topic. `undefined` means that there is no such topic. */
  async describeTopic(name: string): Promise<TopicState | undefined> {
    return topicIn(await this.describe([name]), name);
  }

  /**
   * By partition: the oldest offset, the end of what a `read_committed` consumer can read, or the
   * first offset at or after a time, which is -1 if there is none. A partition is left out if it has
   * no leader that answers.
   */
  async offsets(topic: TopicState, at: 'oldest' | 'end' | number): Promise<Map<number, number>> {
    const timestamp = typeof at === 'number' ? at : TIMESTAMPS[at];
    const leaders = new Set(topic.partitions.flatMap(({ leader }) => leader ?? []));
    const replies = await Promise.allSettled(
      [...leaders].map((address) => {
        const partitions = topic.partitions
          .filter(({ leader }) => leader === address)
          .map(({ partition }) => ({ partition, timestamp }));
        const fields = {
          isolationLevel: READ_COMMITTED,
          topics: [{ topic: topic.name, partitions }],
        };
        return this.brokers.ask(address, request<OffsetsReply>('ListOffsets', fields));
      }),
    );
    const answered = replies
      .flatMap((reply) => (reply.status === 'fulfilled' ? reply.value.responses : []))
      .flatMap(({ partitions }) => partitions.filter(({ errorCode }) => errorCode === 0));
    return new Map(answered.map(({ partition, offset }) => [partition, Number(offset)]));
  }

  /** By partition, the offset that a group reads next, or -1 where it has committed none. */
  async committed(groupId: string, topic: TopicState): Promise<Map<number, number>> {
    const topics = [{ topic: topic.name, partitions: topic.partitions }];
    const reply = await this.brokers.ask(
      await this.coordinatorOf(groupId),
      request<OffsetsReply>('OffsetFetch', { groupId, topics }),
    );
    const partitions = reply.responses.flatMap((it) => it.partitions);
    for (const { errorCode = 0 } of [reply, ...partitions]) throwIfFailed(errorCode);
    return new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
  }

  /** Whether a member of a group reads a topic, or may: during a rebalance Kafka does not tell. */
  async isConsuming(groupId: string, topic: string): Promise<boolean> {
    const coordinator = await this.coordinatorOf(groupId);
    const { groups } = await this.brokers.ask(
      coordinator,
      request<GroupsReply>('DescribeGroups', { groupIds: [groupId] }),
    );
    for (const { errorCode } of groups) throwIfFailed(errorCode, onGroup('Describe', groupId));
    if (await this.brokers.ask(coordinator, hasNewerMembers(groupId))) return true;
    const { MemberMetadata } = kafkajs.AssignerProtocol;
    return groups
      .flatMap(({ members }) => members)
      .some(
        ({ memberMetadata: it }) =>
          !it?.length || MemberMetadata.decode(it)?.topics.includes(topic),
      );
  }

  /** Resolves with Kafka's reason for each topic that it refused. One that exists is not refused. */
  async create(topics: NewTopic[]): Promise<Map<string, BrokerError>> {
    const { controller } = await this.describe(topics.map(({ name }) => name));
    if (!controller) throw new Error('Kafka has no controller');
    const wanted = topics.map(({ name, partitions, replicas, config }) => ({
      topic: name,
      numPartitions: partitions,
      replicationFactor: replicas,
      configEntries: Object.entries(config).map(([setting, value]) => ({ name: setting, value })),
    }));
    const creation = request<CreateReply>('CreateTopics', { topics: wanted, timeout: CREATE_MS });
    const { topicErrors } = await this.brokers.ask(controller, creation);
    const refused = new Map<string, BrokerError>();
    for (const { topic, errorCode, errorMessage } of topicErrors) {
      if (errorCode === 0) continue;
      const error = errorOf(errorCode, onTopic('Create', topic));
      if (errorMessage) error.message += ` (${errorMessage})`;
      if (error.type !== 'TOPIC_ALREADY_EXISTS') refused.set(topic, error);
    }
    return refused;
  }

  /** The values of some of a topic's settings, be they the topic's own or the brokers' defaults. */
  async config(topic: string, names: string[]): Promise<Record<string, string>> {
    // Kafka would take an empty list for all of them.
    if (names.length === 0) return {};
    const resources = [{ type: TOPIC_RESOURCE, name: topic, configNames: names }];
    const reply = await this.brokers.askAny(
      request<ConfigsReply>('DescribeConfigs', { resources }),
    );
    for (const { errorCode } of reply.resources) {
      throwIfFailed(errorCode, onTopic('DescribeConfigs', topic));
    }
    const entries = reply.resources.flatMap(({ configEntries }) => configEntries);
    return Object.fromEntries(entries.map((it) => [it.configName, it.configValue ?? '']));
  }

  /** Ends what is under way, and refuses all that follows. */
  close(): void {
    this.brokers.close();
  }

  private coordinatorOf(groupId: string): Promise<string> {
    return this.brokers.coordinatorOf(groupId, onGroup('Describe', groupId));
  }
}

/** Lends `work` an admin client on connections of its own. `signal` cuts it short. */
export async function withAdmin<T>(
  settings: KafkaSettings,
  work: (admin: Admin) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const admin = new Admin(settings);
  const close = (): void => admin.close();
  signal?.addEventListener('abort', close);
  try {
    const result = await work(admin);
    // Closing makes `offsets` leave partitions out, and that must not pass for an answer.
    signal?.throwIfAborted();
    return result;
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}
