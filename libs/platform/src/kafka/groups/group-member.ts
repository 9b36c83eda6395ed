import { Logger } from '@nestjs/common';
import type { Consumer, EachBatchPayload, LogEntry } from 'kafkajs';
import { setTimeout } from 'node:timers/promises';
import type { AppIdentity } from '../../app/app-identity.js';
import type { Metrics } from '../../observability/metrics.js';
import { backoffDelay } from '../../util/backoff.js';
import { describeError } from '../../util/errors.js';
import { settlesWithin } from '../../util/promises.js';
import { KafkaConnection } from '../client/kafka-connection.js';
import type { KafkaSettings } from '../kafka-settings.js';
import { rendezvousAssigner } from './assigner.js';

const AFTER_CRASH = { initialMs: 250, maxMs: 3000 };
/** Long enough to sit out a rebalance that is under way, during which kafkajs cannot leave. */
const LEAVE_MS = 5000;
/** An empty fetch of 100 partitions is most of what an idle service does. */
const FETCH_WAIT_MS = 1000;
/** A member that reads nothing only sleeps, and can afford to notice a rebalance sooner. */
const IDLE_WAIT_MS = 500;
const FETCH_BYTES = 4_000_000;
const NOTHING: ReadonlySet<number> = new Set();

export function consumerGroupOf(service: string, topic: string): string {
  return `${service}-${topic}-consumer-group`;
}

export interface MemberOptions {
  topic: string;
  settings: KafkaSettings;
  identity: AppIdentity;
  metrics: Metrics;
  /** `signal` aborts when this consumer is to be replaced or stopped. */
  eachBatch?: (payload: EachBatchPayload, signal: AbortSignal) => Promise<void>;
  onJoin?: () => void;
}

/** This instance's place in one topic's consumer group. After any failure it joins afresh. */
export class GroupMember {
  private readonly logger: Logger;
  private readonly stopped = new AbortController();
  private current: { consumer: Consumer; ended: AbortController; running: boolean } | undefined;
  private supervising: Promise<void> | undefined;
  private partitions = NOTHING;
  private lastContact = -Infinity;
  private failure: string | undefined = 'joining';
  private failures = 0;
  private paused: boolean;

  constructor(private readonly options: MemberOptions) {
    this.logger = new Logger(`Consumer ${options.topic}`);
    // With nothing to read, it stays in the group and spares itself the fetches.
    this.paused = !options.eachBatch;
  }

  /** Its partitions. They stay through a rebalance, and go once the group would have dropped it. */
  assigned(): ReadonlySet<number> {
    return this.inTouch() ? this.partitions : NOTHING;
  }

  problem(): string | undefined {
    return this.failure ?? (this.inTouch() ? undefined : 'no answer from the group coordinator');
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

  setPaused(paused: boolean): void {
    this.paused = paused;
    if (!this.current?.running || this.current.ended.signal.aborted) return;
    const topics = [{ topic: this.options.topic }];
    try {
      if (paused) this.current.consumer.pause(topics);
      else this.current.consumer.resume(topics);
    } catch {
      // It is crashing. Its successor starts out as `paused` says.
    }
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
      const pause = backoffDelay(AFTER_CRASH, ++this.failures);
      await setTimeout(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  /** The life of one consumer. Resolves with why it ended. */
  private async consume(incarnation: number): Promise<unknown> {
    const { settings, identity } = this.options;
    const connection = new KafkaConnection(settings, identity.name, (entry) =>
      this.reportGap(entry),
    );
    const consumer = this.createConsumer(connection, incarnation);
    const ended = new AbortController();
    const end = new Promise((resolve) => ended.signal.addEventListener('abort', resolve));
    this.current = { consumer, ended, running: false };

    consumer.on(consumer.events.CRASH, ({ payload }) => ended.abort(payload.error));
    consumer.on(consumer.events.HEARTBEAT, () => (this.lastContact = performance.now()));
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      if (!ended.signal.aborted) this.joined(payload.memberAssignment[this.options.topic] ?? []);
    });
    const joining = this.join(this.current).catch((error: unknown) => ended.abort(error));

    await end;
    // Leaving lets the others rebalance now, and not when the session times out.
    await settlesWithin(
      joining.then(() => consumer.disconnect()),
      LEAVE_MS,
    );
    connection.destroy();
    return ended.signal.reason;
  }

  private createConsumer({ kafka }: KafkaConnection, incarnation: number): Consumer {
    const { topic, settings, identity, eachBatch } = this.options;
    const waitMs = eachBatch ? FETCH_WAIT_MS : IDLE_WAIT_MS;
    return kafka.consumer({
      groupId: consumerGroupOf(identity.name, topic),
      partitionAssigners: [rendezvousAssigner({ instanceId: identity.instanceId, incarnation })],
      heartbeatInterval: settings.KAFKA_HEARTBEAT_INTERVAL,
      sessionTimeout: settings.KAFKA_SESSION_TIMEOUT,
      rebalanceTimeout: settings.KAFKA_MAX_POLL_INTERVAL,
      // Heartbeats go out between fetches, so a fetch must not outlast their interval.
      maxWaitTimeInMs: Math.min(waitMs, settings.KAFKA_HEARTBEAT_INTERVAL),
      maxBytes: FETCH_BYTES,
      allowAutoTopicCreation: false,
      retry: { retries: 5, restartOnFailure: () => Promise.resolve(false) },
    });
  }

  private async join(current: NonNullable<GroupMember['current']>): Promise<void> {
    const { consumer, ended } = current;
    const { topic, eachBatch } = this.options;
    await consumer.connect();
    // Also decides where an offset that retention has deleted resumes: at the oldest, not the end.
    await consumer.subscribe({ topic, fromBeginning: true });
    if (ended.signal.aborted) return;
    await consumer.run({
      autoCommit: false,
      eachBatchAutoResolve: false,
      // All partitions of a fetch at once, so that they can share one store and one commit.
      partitionsConsumedConcurrently: eachBatch ? 100 : 1,
      eachBatch: async (payload) => eachBatch?.(payload, ended.signal),
    });
    current.running = true;
    if (this.paused) this.setPaused(true);
  }

  private joined(partitions: number[]): void {
    const { topic, metrics, onJoin } = this.options;
    this.partitions = new Set(partitions);
    this.lastContact = performance.now();
    this.failure = undefined;
    this.failures = 0;
    metrics.counter('rebalances_total', 'Joins of a consumer group', ['topic']).inc({ topic });
    this.logger.log(`Assigned ${partitions.length} partitions`);
    onJoin?.();
  }

  // kafkajs tells of this in its log and nowhere else.
  private reportGap({ log }: LogEntry): void {
    if (!log.message.startsWith('Offset out of range')) return;
    const { topic, metrics } = this.options;
    const help = 'Times that retention deleted messages before they were read';
    metrics.counter('offset_gaps_total', help, ['topic']).inc({ topic });
    this.logger.error(
      `Partition ${String(log.partition)} no longer holds the next unread offset. ` +
        'Messages were missed; reading on from the oldest left.',
    );
  }
}
