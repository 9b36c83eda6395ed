import { Logger } from '@nestjs/common';
import type { EachBatchPayload } from 'kafkajs';
import { setTimeout } from 'node:timers/promises';
import type { Backlog } from '../../jobs/upkeep/backlog.js';
import { backoffDelay } from '../../util/backoff.js';
import { Batcher } from '../../util/batcher.js';
import { chunkBy } from '../../util/chunk.js';
import { describeError } from '../../util/errors.js';
import { Loop } from '../../util/loop.js';
import { settlesWithin } from '../../util/promises.js';
import { GroupMember, type MemberOptions } from '../groups/group-member.js';
import { Backpressure, type PauseReason } from './backpressure.js';
import type { Inbox } from './inbox.js';
import { messagesOf, type Message } from './read-message.js';
import type { Subscription } from './subscription.js';

const STORE_RETRY = { initialMs: 100, maxMs: 2000 };
const LIMIT_CHECK_MS = 500;

/** Reads one topic. It only stores and commits, so no handler can hold up a partition. */
export class TopicConsumer {
  private readonly logger: Logger;
  private readonly member: GroupMember;
  private readonly backpressure: Backpressure;
  private readonly limitLoop = new Loop('Inbox', async () => this.checkLimits(0));
  /** One for each consumer, so that a fetch of the old one is never stored with one of the new. */
  private readonly fetches = new WeakMap<AbortSignal, Batcher<EachBatchPayload, void>>();
  private pausedBy: PauseReason | undefined;
  private storeProblem: string | undefined;

  constructor(
    private readonly subscription: Subscription,
    private readonly inbox: Inbox,
    backlog: Backlog,
    private readonly options: Pick<MemberOptions, 'settings' | 'identity' | 'metrics'>,
  ) {
    const topic = subscription.name;
    this.logger = new Logger(`Consumer ${topic}`);
    this.backpressure = new Backpressure(options.settings, () => backlog.of(subscription.type));
    const eachBatch = (payload: EachBatchPayload, signal: AbortSignal): Promise<void> => {
      const fetch = this.fetches.get(signal) ?? new Batcher((all) => this.consume(all, signal));
      this.fetches.set(signal, fetch);
      return fetch.add(payload);
    };
    this.member = new GroupMember({ ...options, topic, eachBatch });
  }

  problem(): string | undefined {
    if (this.pausedBy === 'storage') return 'paused at INBOX_STORAGE_LIMIT';
    return this.storeProblem ?? this.member.problem();
  }

  start(): void {
    this.member.start();
    this.limitLoop.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.member.stop(), this.limitLoop.stop()]);
  }

  /** Takes the partitions of one fetch. Offsets move only after the store has committed. */
  private async consume(payloads: EachBatchPayload[], signal: AbortSignal): Promise<void> {
    const { KAFKA_MAX_POLL_RECORDS, KAFKA_HEARTBEAT_INTERVAL } = this.options.settings;
    const any = payloads.at(-1) as EachBatchPayload;
    const messages = payloads.flatMap(({ batch }) => messagesOf(batch));
    // kafkajs has no heartbeat thread. A rebalance that one reports is met again after the store.
    const heartbeat = (): void => void any.heartbeat().catch(() => undefined);
    const heartbeats = setInterval(heartbeat, KAFKA_HEARTBEAT_INTERVAL / 2);
    try {
      for (const chunk of chunkBy(messages, KAFKA_MAX_POLL_RECORDS, () => 1)) {
        await this.storeInTime(chunk, signal);
      }
    } finally {
      clearInterval(heartbeats);
    }
    for (const payload of payloads) payload.resolveOffset(payload.batch.lastOffset());
    await any.commitOffsetsIfNecessary(any.uncommittedOffsets());
  }

  private async storeInTime(messages: Message[], signal: AbortSignal): Promise<void> {
    const storing = this.store(messages, signal);
    if (await settlesWithin(storing, this.options.settings.KAFKA_MAX_POLL_INTERVAL)) return storing;
    const error = new Error('A store took longer than KAFKA_MAX_POLL_INTERVAL');
    if (!signal.aborted) this.member.restart(error);
    throw error;
  }

  private async store(messages: Message[], signal: AbortSignal): Promise<void> {
    for (let failures = 1; ; failures++) {
      signal.throwIfAborted();
      try {
        this.checkLimits(await this.inbox.store(this.subscription, messages));
        this.storeProblem = undefined;
        return;
      } catch (error) {
        const problem = `Cannot store messages: ${describeError(error)}`;
        if (problem !== this.storeProblem && !signal.aborted)
          this.logger.warn(`${problem}; retrying`);
        this.storeProblem = problem;
        await setTimeout(backoffDelay(STORE_RETRY, failures), undefined, { signal });
      }
    }
  }

  private checkLimits(stored: number): number {
    const reason = this.backpressure.check(stored);
    if (reason !== this.pausedBy) {
      if (reason === 'storage') this.logger.error('Paused: jobs have reached INBOX_STORAGE_LIMIT');
      else this.logger.log(reason ? 'Paused until the backlog shrinks' : 'Resumed');
      this.member.setPaused(reason !== undefined);
    }
    this.pausedBy = reason;
    const labels = ['topic', 'reason'];
    const gauge = this.options.metrics.gauge('consumer_paused', 'Whether a limit holds it', labels);
    for (const limit of ['backlog', 'storage']) {
      gauge.set({ topic: this.subscription.name, reason: limit }, Number(reason === limit));
    }
    return LIMIT_CHECK_MS;
  }
}
