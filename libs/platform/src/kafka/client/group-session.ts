import kafkajs from 'kafkajs';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { KafkaSettings } from '../kafka-settings.js';
import { Brokers } from './brokers.js';
import type { Flow } from './chunks.js';
import { topicIn, type TopicState } from './cluster-state.js';
import { Coordinator, type Member, type Membership } from './coordinator.js';
import { describeMembers, removeMembers } from './group-members.js';
import { isOfFormerTopic, noteFor, serviceIn } from './offset-notes.js';
import type { Message } from './record-batches.js';
import { typeOf } from './requests.js';
import { TopicChangedError, TopicReader, type Position } from './topic-reader.js';

const VERSION = 0;
const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol;
/** Answers after which a member joins again on the connections that it has. */
const JOIN_AGAIN = new Set(['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID']);

/** How a group's leader shares out the partitions. */
export interface Assigner {
  /** All members of a group must give the same. */
  name: string;
  /** What this member tells the leader of itself. */
  userData: Buffer;
  /** Takes each member's `userData` and gives its partitions, both by member id. */
  assign(members: Map<string, Buffer>, partitions: number): Map<string, number[]>;
}

/** What a member does with its partitions. */
export interface Consumption extends Flow {
  /** Their offsets are committed once it resolves. Calls do not overlap. */
  onMessages(messages: Message[], topic: TopicState): Promise<void>;
  /** Where partitions start in which the group has no offset. Others start at their oldest message. */
  starts(topic: TopicState): Promise<ReadonlyMap<number, number> | undefined>;
}

export interface SessionOptions {
  /** The service's name. */
  clientId: string;
  groupId: string;
  topic: string;
  assigner: Assigner;
  onJoin(partitions: number[], topic: TopicState): void;
  onHeartbeat(): void;
  /** Gets each member's `userData` by its id, before the first join and after each. */
  onMembers(members: Map<string, Buffer>): void;
  /** Gets the service that made each commit, before each join and after. It may throw. */
  onCommitter(service: string | undefined): void;
  /** Without it the member holds its partitions and reads nothing. */
  consumption?: Consumption;
}

/** One member of a consumer group, through all rebalances, until it is ended or fails. */
export class GroupSession {
  private readonly brokers: Brokers;
  private readonly coordinator: Coordinator;
  /** For requests that cannot wait behind a join. It connects when first asked. */
  private readonly aside: Coordinator;
  private memberId: string;
  private heartbeatNow: (() => void) | undefined;
  private reader: TopicReader | undefined;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly options: SessionOptions,
    /** It takes this one's place, for which the group would else wait if that could not leave. */
    former?: GroupSession,
  ) {
    this.memberId = former?.memberId ?? '';
    this.brokers = new Brokers(settings, options.clientId);
    this.coordinator = new Coordinator(settings, this.brokers, options);
    this.aside = new Coordinator(settings, this.brokers, options);
  }

  /** Names a partition of this member that cannot be read. */
  problem(): string | undefined {
    return this.reader?.problem();
  }

  /** After `signal` aborts, it resolves when the join or the store that is under way is done. */
  async run(signal: AbortSignal): Promise<void> {
    await this.listMembers();
    while (!signal.aborted) {
      try {
        await this.generation(signal);
      } catch (error) {
        const type = typeOf(error);
        if (type === 'INCONSISTENT_GROUP_PROTOCOL') {
          throw new Error(
            `Waiting for another client to leave the group "${this.options.groupId}"`,
          );
        }
        const changed = error instanceof TopicChangedError;
        if (!JOIN_AGAIN.has(type) && !changed) throw error;
        // Only the leader's return brings a new assignment, and it may be reading another topic.
        if (changed) await this.leave();
        if (changed || type === 'UNKNOWN_MEMBER_ID') this.memberId = '';
      }
    }
  }

  /** Lets the others rebalance now, and not when the session times out. */
  async leave(): Promise<void> {
    const fields = { groupId: this.options.groupId, memberId: this.memberId };
    if (this.memberId) await this.coordinator.ask((it) => it.leaveGroup(fields), { retries: 0 });
  }

  /** Tells whether it put these members out, and joins the rebalance ahead of the next heartbeat. */
  async evict(memberIds: string[]): Promise<boolean> {
    const areGone = await removeMembers(this.aside, this.options.groupId, memberIds);
    if (areGone) this.heartbeatNow?.();
    return areGone;
  }

  /** Ends what is under way, and refuses all that follows. */
  close(): void {
    this.coordinator.close();
    this.aside.close();
    this.brokers.close();
  }

  /** From one join until there is a reason for the next, which it throws. */
  private async generation(signal: AbortSignal): Promise<void> {
    const { member, topic, partitions } = await this.join();
    const { consumption } = this.options;
    this.reader = consumption && (await this.readerOf(member, topic, partitions, consumption));
    if (signal.aborted) return;
    this.options.onJoin(partitions, topic);

    const { reader } = this;
    const [over, done] = [new AbortController(), new AbortController()];
    const end = (reason: unknown): void => (reader ? reader.end(reason) : over.abort(reason));
    signal.addEventListener('abort', end, { signal: done.signal });
    this.sendHeartbeats(member, done.signal, end).catch(end);
    this.heartbeatNow = () => void this.heartbeat(member, end).catch(end);
    void this.listMembers();
    const reason = await (reader?.run() ??
      once(over.signal, 'abort').then((): unknown => over.signal.reason));
    done.abort();
    this.heartbeatNow = undefined;
    if (!signal.aborted) throw reason;
  }

  private async join(): Promise<{ member: Membership; topic: TopicState; partitions: number[] }> {
    const { groupId, assigner, topic: name } = this.options;
    // Before the join too, or each try for a topic that is gone, or in another service's group, would rebalance it.
    const before = await this.describe();
    if (this.options.consumption) await this.committed(before, [...before.partitions.keys()]);
    const { userData } = assigner;
    const metadata = MemberMetadata.encode({ version: VERSION, topics: [name], userData });
    const { generationId, memberId, leaderId, members } = await this.coordinator.ask((it) =>
      it.joinGroup({
        groupId,
        memberId: this.memberId,
        sessionTimeout: this.settings.KAFKA_SESSION_TIMEOUT,
        rebalanceTimeout: this.settings.KAFKA_MAX_POLL_INTERVAL,
        groupProtocols: [{ name: assigner.name, metadata }],
      }),
    );
    this.memberId = memberId;
    const topic = await this.describe();
    const groupAssignment = memberId === leaderId ? await this.assign(members, topic) : [];
    const { memberAssignment } = await this.coordinator.ask((it) =>
      it.syncGroup({ groupId, generationId, memberId, groupAssignment }),
    );
    const partitions = MemberAssignment.decode(memberAssignment)?.assignment[name] ?? [];
    return { member: { groupId, memberId, groupGenerationId: generationId }, topic, partitions };
  }

  private async describe(name = this.options.topic): Promise<TopicState> {
    const topic = topicIn(await this.brokers.describe([name]), name);
    if (!topic) throw new Error(`Topic "${name}" does not exist`);
    return topic;
  }

  /** A group whose name was dictated may serve several topics, each through members of its own. */
  private async assign(members: Member[], own: TopicState): Promise<object[]> {
    const byTopic = new Map<string, Map<string, Buffer>>();
    for (const { memberId, memberMetadata } of members) {
      const { topics: [name = own.name] = [], userData } =
        MemberMetadata.decode(memberMetadata) ?? {};
      byTopic.set(
        name,
        (byTopic.get(name) ?? new Map<string, Buffer>()).set(memberId, userData as Buffer),
      );
    }
    const assignments: object[] = [];
    for (const [name, readers] of byTopic) {
      const { partitions } = name === own.name ? own : await this.describe(name);
      const shares = this.options.assigner.assign(readers, partitions.length);
      for (const memberId of readers.keys()) {
        const assignment = { [name]: shares.get(memberId) ?? [] };
        const fields = { version: VERSION, assignment, userData: Buffer.alloc(0) };
        assignments.push({ memberId, memberAssignment: MemberAssignment.encode(fields) });
      }
    }
    return assignments;
  }

  /** They go on during a rebalance, which keeps the member in its group while it finishes a store. */
  private async sendHeartbeats(
    member: Membership,
    signal: AbortSignal,
    onRebalance: (error: unknown) => void,
  ): Promise<never> {
    for (;;) {
      await setTimeout(this.settings.KAFKA_HEARTBEAT_INTERVAL, undefined, { signal });
      await this.heartbeat(member, onRebalance);
    }
  }

  private async heartbeat(
    member: Membership,
    onRebalance: (error: unknown) => void,
  ): Promise<void> {
    try {
      await this.coordinator.ask((it) => it.heartbeat(member));
    } catch (error) {
      if (typeOf(error) !== 'REBALANCE_IN_PROGRESS') throw error;
      onRebalance(error);
    }
    this.options.onHeartbeat();
  }

  /** It only serves to find dead members sooner, so a failure is left for the next request to report. */
  private async listMembers(): Promise<void> {
    const { groupId, assigner } = this.options;
    await describeMembers(this.coordinator, groupId, assigner.name)
      .then((members) => members && this.options.onMembers(members))
      .catch(() => undefined);
  }

  private async readerOf(
    member: Membership,
    topic: TopicState,
    partitions: number[],
    consumption: Consumption,
  ): Promise<TopicReader> {
    const positions = await this.committed(topic, partitions);
    const starts = [...((await consumption.starts(topic)) ?? [])].filter(
      ([partition]) => positions.has(partition) && positions.get(partition)?.start === undefined,
    );
    for (const [partition, start] of starts) positions.set(partition, { start, end: Infinity });
    // So that Kafka's own tools show where the group stands before its first message.
    if (starts.length > 0) await this.commit(member, topic, new Map(starts));
    return new TopicReader(this.settings, this.brokers, {
      ...consumption,
      topic,
      positions,
      onGap: (partition, wanted, oldest) => {
        consumption.onGap(partition, wanted, oldest);
        // Or a quiet partition reports the same gap after every join. Its next commit does as well.
        this.commit(member, topic, new Map([[partition, oldest]])).catch(() => undefined);
      },
      onChunk: async ({ messages, next }) => {
        if (messages.length > 0) await consumption.onMessages(messages, topic);
        if (next.size > 0) await this.commit(member, topic, next);
      },
    });
  }

  private async commit(
    member: Membership,
    topic: TopicState,
    offsets: Map<number, number>,
  ): Promise<void> {
    const metadata = noteFor(this.options.clientId, topic);
    const partitions = [...offsets].map(([partition, offset]) => {
      return { partition, offset: String(offset), metadata };
    });
    const topics = [{ topic: topic.name, partitions }];
    await this.coordinator.ask((it) => it.offsetCommit({ ...member, topics }));
  }

  private async committed(topic: TopicState, partitions: number[]): Promise<Map<number, Position>> {
    const { groupId } = this.options;
    const topics = [{ topic: topic.name, partitions: partitions.map((it) => ({ partition: it })) }];
    const { responses } = await this.coordinator.ask((it) => it.offsetFetch({ groupId, topics }));
    return new Map(
      responses
        .flatMap((it) => it.partitions)
        .map(({ partition, offset, metadata }) => {
          this.options.onCommitter(serviceIn(metadata));
          const isVoid = isOfFormerTopic(metadata, topic) || Number(offset) < 0;
          return [partition, { start: isVoid ? undefined : Number(offset), end: Infinity }];
        }),
    );
  }
}
