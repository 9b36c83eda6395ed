import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { Metrics } from '../../observability/metrics.js';
import { settlesWithin } from '../../util/promises.js';
import { withAdmin } from '../client/admin.js';
import { consumerGroupOf } from '../groups/group-member.js';
import { Inbox } from '../inbox/inbox.js';
import { KafkaSettings } from '../kafka-settings.js';
import { Topics } from '../topics.js';
import { countOffsets, unreadRanges } from './offsets.js';

const FRESH_MS = 1000;
const WAIT_MS = 1500;
const GIVE_UP_MS = 10_000;

/**
 * The lag of the service's consumer groups. It comes from the brokers, so it is right also for a
 * consumer that is paused or gone, and it is measured only when somebody asks.
 */
@Injectable()
export class Lag implements OnModuleDestroy {
  private byTopic = new Map<string, number>();
  private measuredAt = -Infinity;
  private measuring: { done: Promise<void>; cancel: AbortController } | undefined;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly inbox: Inbox,
    private readonly topics: Topics,
    metrics: Metrics,
  ) {
    const help = 'Messages in Kafka that the whole service has not stored yet';
    metrics.collected('consumer_lag', help, ['topic'], async (gauge) => {
      for (const [topic, lag] of await this.read()) gauge.set({ topic }, lag);
    });
  }

  /** By topic; empty while Kafka does not answer. A slow broker costs freshness, not time. */
  async read(): Promise<ReadonlyMap<string, number>> {
    if (performance.now() - this.measuredAt > FRESH_MS) {
      const cancel = new AbortController();
      this.measuring ??= { cancel, done: this.refresh(cancel) };
      await settlesWithin(this.measuring.done, WAIT_MS);
    }
    return this.byTopic;
  }

  onModuleDestroy(): void {
    this.measuring?.cancel.abort();
  }

  private async refresh(cancel: AbortController): Promise<void> {
    const timer = setTimeout(() => cancel.abort(), GIVE_UP_MS);
    // The consumers' health checks say what is wrong with Kafka.
    this.byTopic = new Map(await this.measure(cancel.signal).catch(() => []));
    clearTimeout(timer);
    this.measuredAt = performance.now();
    this.measuring = undefined;
  }

  private async measure(signal: AbortSignal): Promise<[string, number][]> {
    const topics = [...this.inbox.subscriptions.keys()].filter((it) => this.topics.isReady(it));
    if (topics.length === 0) return [];
    return withAdmin(
      this.settings,
      async (admin) => {
        const lags: [string, number][] = [];
        for (const topic of (await admin.describe(topics)).topics.values()) {
          const group = consumerGroupOf(this.identity.name, topic.name);
          lags.push([topic.name, countOffsets(await unreadRanges(admin, group, topic))]);
        }
        return lags;
      },
      signal,
    );
  }
}
