import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { KafkaSettings } from '../kafka-settings.js';
import { assign, partitionsIn, subscriptionTo, type Assigner } from './assignment.js';
import { Brokers } from './brokers.js';
import type { Flow, Place } from './chunks.js';
import type { TopicState } from './cluster-state.js';
import { Commits } from './commits.js';
import { Coordinator, type Membership } from './coordinator.js';
import { describeMembers, removeMembers } from './group-members.js';
import { commitOf, fetchCommitted, type Committed } from './group-offsets.js';
import { TopicChangedError } from './leaders.js';
import { hasNewerMembers } from './newer-protocol.js';
import type { Position } from './positions.js';
import type { Message } from './record-batches.js';
import { errorOf, typeOf } from './requests.js';
import { TopicReader } from './topic-reader.js';

const INCONSISTENT_GROUP_PROTOCOL = 23;
/** Answers after which a member joins again on the connections that it has. */
const JOIN_AGAIN = new Set(['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID']);

/** What a member does with its partitions. */
export interface Consumption extends Flow {
  /** Their offsets are committed once it resolves. Calls do not overlap. */
  onMessages(messages: Message[], topic: TopicState): Promise<void>;
  /** Where partitions start in which the group has no offset. Others start at their oldest message. */
  starts(topic: TopicState): Promise<ReadonlyMap<number, Place>>;
  /** Gets the group's offsets at each join, and each commit after it. */
  onCommitted(places: ReadonlyMap<number, Place>, topic: TopicState): void;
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

/** What a join has given a member. */
interface Generation {
  member: Membership;
  topic: TopicState;
  partitions: number[];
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
    const generation = await this.join();
    const { member, topic, partitions } = generation;
    const { consumption } = this.options;
    const { reader, commits } = consumption ? await this.readerOf(generation, consumption) : {};
    this.reader = reader;
    if (signal.aborted) return commits?.flush();
    this.options.onJoin(partitions, topic);

    const [over, done] = [new AbortController(), new AbortController()];
    const end = (reason: unknown): void => (reader ? reader.end(reason) : over.abort(reason));
    signal.addEventListener('abort', end, { signal: done.signal });
    this.sendHeartbeats(member, done.signal, end).catch(end);
    this.heartbeatNow = () => void this.heartbeat(member, end).catch(end);
    void this.listMembers();
    const reason = await (reader?.run() ??
      once(over.signal, 'abort').then((): unknown => over.signal.reason));
    // After any other reason, the coordinator is out of reach or would refuse it.
    if (signal.aborted || typeOf(reason) === 'REBALANCE_IN_PROGRESS') await commits?.flush();
    else commits?.abandon();
    done.abort();
    this.heartbeatNow = undefined;
    if (!signal.aborted) throw reason;
  }

  private async join(): Promise<Generation> {
    const { groupId, assigner, topic: name } = this.options;
    // Before the join too, or each try for a topic that is gone, or in another service's group, would rebalance it.
    const before = await this.brokers.topic(name);
    if (this.options.consumption) await this.committed(before, [...before.partitions.keys()]);
    await this.refuseNewerMembers();
    const metadata = subscriptionTo(name, assigner);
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
    const topic = await this.brokers.topic(name);
    const describe = async (it: string): Promise<TopicState> =>
      it === name ? topic : this.brokers.topic(it);
    const groupAssignment =
      memberId === leaderId ? await assign(assigner, members, name, describe) : [];
    const { memberAssignment } = await this.coordinator.ask((it) =>
      it.syncGroup({ groupId, generationId, memberId, groupAssignment }),
    );
    await this.refuseNewerMembers();
    const partitions = partitionsIn(memberAssignment, name);
    return { member: { groupId, memberId, groupGenerationId: generationId }, topic, partitions };
  }

  /** A classic group would refuse this member by itself. Only one that reads can have a stranger's name. */
  private async refuseNewerMembers(): Promise<void> {
    if (!this.options.consumption) return;
    const isTaken = await this.coordinator.ask(hasNewerMembers(this.options.groupId));
    if (isTaken) throw errorOf(INCONSISTENT_GROUP_PROTOCOL);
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
    { member, topic, partitions }: Generation,
    consumption: Consumption,
  ): Promise<{ reader: TopicReader; commits: Commits }> {
    const { clientId } = this.options;
    const { places: committed, unknown } = await this.committed(topic, partitions);
    const starts = unknown.length > 0 ? await consumption.starts(topic) : undefined;
    consumption.onCommitted(committed, topic);
    const commits = new Commits(
      async (places, isLast) => {
        const fields = commitOf(member, clientId, topic, places);
        await this.coordinator.ask((it) => it.offsetCommit(fields), isLast ? { retries: 0 } : {});
        consumption.onCommitted(places, topic);
      },
      (error) => reader.end(error),
    );
    const places = new Map(committed);
    for (const partition of unknown) {
      const place = starts?.get(partition);
      if (!place) continue;
      places.set(partition, place);
      // So that Kafka's own tools show where the group stands before its next message.
      commits.add(partition, place);
    }
    const positions = new Map<number, Position>();
    for (const partition of partitions) {
      const { offset: start, epoch } = places.get(partition) ?? {};
      positions.set(partition, { start, epoch, end: Infinity });
    }
    const onMove = (partition: number, place: Place): void => commits.add(partition, place);
    const reading = { ...consumption, topic, positions, onMove };
    const reader: TopicReader = new TopicReader(this.settings, this.brokers, reading);
    return { reader, commits };
  }

  private async committed(topic: TopicState, partitions: number[]): Promise<Committed> {
    const found = await fetchCommitted(this.coordinator, this.options.groupId, topic, partitions);
    for (const service of found.services) this.options.onCommitter(service);
    return found;
  }
}
