import { Logger } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import type { AppIdentity } from '../../app/app-identity.js';
import type { Metrics } from '../../observability/metrics.js';
import { backoffDelay } from '../../util/backoff.js';
import { describeError } from '../../util/errors.js';
import { settlesWithin } from '../../util/promises.js';
import {
  GroupSession,
  type Consumption,
  type SessionOptions,
  type TopicState,
} from '../client/index.js';
import type { KafkaSettings } from '../kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../names.js';
import { readersOf, rendezvousAssigner } from './assigner.js';
import { Roster } from './roster.js';

const AFTER_CRASH = { initialMs: 250, maxMs: 3000 };
/** Long enough for a join or a store that is under way to end. */
const LEAVE_MS = 5000;
const NOTHING: ReadonlySet<number> = new Set();

/** Two services in one group would each get only some of a topic's messages. */
class GroupTakenError extends Error {
  constructor(group: string, owner: string) {
    super(
      `The consumer group "${group}" belongs to the service "${owner}". Give this handler a ` +
        `consumerGroup of its own, and from: { group: "${group}" } if it takes over from that one`,
    );
  }
}

export interface MemberOptions {
  topic: { name: string; external?: boolean; consumerGroup?: string };
  settings: KafkaSettings;
  identity: AppIdentity;
  metrics: Metrics;
  /** What each of its consumers does. `signal` aborts when that one is to be replaced or stopped. */
  consume?: (signal: AbortSignal) => Consumption;
  onJoin?: (topic: TopicState) => void;
}

/** This instance's place in one topic's consumer group. After any failure it joins afresh. */
export class GroupMember {
  private readonly logger: Logger;
  private readonly stopped = new AbortController();
  private readonly roster = new Roster();
  private current: { session: GroupSession; ended: AbortController } | undefined;
  private supervising: Promise<void> | undefined;
  private partitions = NOTHING;
  private lastContact = -Infinity;
  private failure: string | undefined = 'joining';
  private failures = 0;

  constructor(private readonly options: MemberOptions) {
    this.logger = new Logger(`Consumer ${options.topic.name}`);
  }

  /** Its partitions. They stay through a rebalance, and go once the group would have dropped it. */
  assigned(): ReadonlySet<number> {
    return this.inTouch() ? this.partitions : NOTHING;
  }

  problem(): string | undefined {
    if (this.failure) return this.failure;
    if (!this.inTouch()) return 'no answer from the group coordinator';
    return this.current?.session.problem();
  }

  start(): void {
    this.supervising ??= this.supervise();
  }

  async stop(): Promise<void> {
    this.stopped.abort();
    this.current?.ended.abort();
    await this.supervising;
  }

  /** Leaves the group, and joins again with a new consumer. */
  restart(reason: Error): void {
    this.current?.ended.abort(reason);
  }

  /** Puts the members of these instances out of the group, so that their partitions move now. */
  evict(lapsed: ReadonlySet<string>): void {
    this.roster.noteLapsed(lapsed);
    void this.evictLapsed();
  }

  /** If the coordinator is out of reach or the session has ended, the next call tries again. */
  private async evictLapsed(): Promise<void> {
    const members = this.roster.takeLapsedMembers();
    if (members.length === 0) return;
    if (await this.current?.session.evict(members)) {
      this.logger.warn(`Removed ${members.length} members whose instances' leases ran out`);
    } else this.roster.giveBack(members);
  }

  private inTouch(): boolean {
    return performance.now() - this.lastContact < this.options.settings.KAFKA_SESSION_TIMEOUT;
  }

  private async supervise(): Promise<void> {
    const { signal } = this.stopped;
    for (let incarnation = 1; !signal.aborted; incarnation++) {
      const reason = await this.consume(incarnation).catch((error: unknown) => error);
      if (signal.aborted) return;
      const failure = describeError(reason);
      if (failure !== this.failure) this.logger.warn(`${failure}; joining again`);
      this.failure = failure;
      // A try that came before the owner's group had settled would unsettle it again.
      const pause =
        reason instanceof GroupTakenError
          ? this.options.settings.KAFKA_SESSION_TIMEOUT
          : backoffDelay(AFTER_CRASH, ++this.failures);
      await setTimeout(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  /** The life of one consumer. Resolves with why it ended. */
  private async consume(incarnation: number): Promise<unknown> {
    const { topic, settings, identity, consume } = this.options;
    const ended = new AbortController();
    const end = new Promise((resolve) => ended.signal.addEventListener('abort', resolve));
    const { id: service, instanceId } = identity;
    const groupId = consumerGroupOf(settings, identity, topic);
    const name = kafkaNameOf(settings, topic);
    const isOther = (it: string | undefined): it is string => it !== undefined && it !== service;
    let hasJoined = false;
    const options: SessionOptions = {
      clientId: service,
      groupId,
      topic: name,
      assigner: rendezvousAssigner({ instanceId, incarnation, service, topic: name }),
      onJoin: (partitions, state) => {
        hasJoined = true;
        this.joined(partitions, state);
      },
      onHeartbeat: () => (this.lastContact = performance.now()),
      onMembers: (members) => {
        const readers = readersOf(members, name);
        const owner = (hasJoined ? readers.slice(0, 1) : readers).find(isOther);
        if (owner) return ended.abort(new GroupTakenError(groupId, owner));
        this.roster.noteMembers(members);
        void this.evictLapsed();
      },
      onCommitter: (owner) => {
        if (isOther(owner)) throw new GroupTakenError(groupId, owner);
      },
      consumption: consume?.(ended.signal),
    };
    const session = new GroupSession(settings, options, this.current?.session);
    this.current = { session, ended };
    const running = session.run(ended.signal).catch((error: unknown) => ended.abort(error));

    await end;
    await settlesWithin(
      running.then(() => session.leave()),
      LEAVE_MS,
    );
    session.close();
    return ended.signal.reason;
  }

  private joined(partitions: number[], state: TopicState): void {
    const { metrics, onJoin } = this.options;
    const topic = this.options.topic.name;
    this.partitions = new Set(partitions);
    this.lastContact = performance.now();
    this.failure = undefined;
    this.failures = 0;
    metrics.counter('rebalances_total', 'Joins of a consumer group', ['topic']).inc({ topic });
    this.logger.log(`Assigned ${partitions.length} partitions`);
    onJoin?.(state);
  }
}
