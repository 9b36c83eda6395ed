import { Injectable } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import { LibraryPool } from '../../database/library-pool.js';
import { groupRef } from '../../jobs/job.js';
import type { Topic } from '../../topic/define-topic.js';
import { withAdmin, type Admin, type OffsetRange } from '../client/index.js';
import { Inbox } from '../inbox/inbox.js';
import { Starts } from '../inbox/starts.js';
import type { Subscription } from '../inbox/subscription.js';
import { KafkaSettings } from '../kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../names.js';
import { publishJobType } from '../outbox/outbox.js';
import { unreadRanges } from './offsets.js';

const PATIENCE_MS = 10_000;
const POLL_MS = 250;

const WAITING = {
  text: `
    SELECT FROM waybill.job
    WHERE (origin, queue, group_key) = ($1, $2, $3) AND type = $4 LIMIT 1`,
};

/** Tells a message that was never sent from one that has not got here yet. Inject it anywhere. */
@Injectable()
export class TopicBacklog {
  constructor(
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly inbox: Inbox,
    private readonly starts: Starts,
    private readonly pool: LibraryPool,
  ) {}

  /**
   * Whether the service has handled each message of `key` that was in the topic, or in its own
   * outbox, at the time of the call. It is false if Kafka has not confirmed that within 10 s.
   *
   * @example
   * if (!(await backlog.isClear(Payments, orderId))) throw new RetryLater('5s', 'Payments lag');
   */
  async isClear({ name }: Pick<Topic, 'name'>, key: string): Promise<boolean> {
    const subscription = this.inbox.subscriptions.get(name);
    if (!subscription) throw new TypeError(`This service has no handler of topic "${name}"`);
    // In the order in which a message travels, so that none slips between two looks.
    return (
      !(await this.waits(publishJobType(name), publishJobType(name), key)) &&
      (await this.hasRead(subscription)) &&
      !(await this.waits(subscription.queue, subscription.type, key))
    );
  }

  /** @internal The test kit, which has no broker, replaces it. */
  hasRead(subscription: Subscription): Promise<boolean> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const work = (admin: Admin): Promise<boolean> => this.catchUp(admin, subscription, signal);
    // The consumers' health checks say what is wrong with Kafka.
    return withAdmin(this.settings, work, signal).catch(() => false);
  }

  /** @internal What the service has yet to read of each partition. */
  unread(subscription: Subscription): Promise<OffsetRange[]> {
    const work = (admin: Admin): Promise<OffsetRange[]> => this.unreadBy(admin, subscription);
    return withAdmin(this.settings, work, AbortSignal.timeout(PATIENCE_MS));
  }

  /** A busy topic always has some lag, so this waits for the end as it is now. */
  private async catchUp(
    admin: Admin,
    subscription: Subscription,
    signal: AbortSignal,
  ): Promise<boolean> {
    let ends: number[] | undefined;
    for (;;) {
      const unread = await this.unreadBy(admin, subscription);
      ends ??= unread.map(({ end }) => end);
      if (ends.every((end, index) => (unread[index]?.start ?? -1) >= end)) return true;
      await setTimeout(POLL_MS, undefined, { signal });
    }
  }

  private async unreadBy(admin: Admin, subscription: Subscription): Promise<OffsetRange[]> {
    const topic = await admin.describeTopic(kafkaNameOf(this.settings, subscription));
    const starts = topic && (await this.starts.of(subscription, topic));
    if (!topic || !starts)
      throw new Error(`The consumer of "${subscription.name}" has not started`);
    const group = consumerGroupOf(this.settings, this.identity, subscription);
    const unread = await unreadRanges(admin, group, topic, starts);
    if (unread.length === topic.partitions.length) return unread;
    throw new Error(`A partition of "${subscription.name}" has no leader`);
  }

  private async waits(queue: string, type: string, key: string): Promise<boolean> {
    const { origin, group } = groupRef(queue, key);
    return (await this.pool.run(WAITING, [origin, queue, group, type])).length > 0;
  }
}
