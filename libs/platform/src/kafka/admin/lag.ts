import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { Metrics } from '../../observability/metrics.js';
import { settlesWithin } from '../../util/promises.js';
import { withAdmin } from '../client/index.js';
import { Inbox } from '../inbox/inbox.js';
import { KafkaSettings } from '../kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../names.js';
import { Starts } from '../inbox/starts.js';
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
    private readonly starts: Starts,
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

  /** The last measurement and its age, at once. */
  latest(): { byTopic: ReadonlyMap<string, number>; ageMs: number | undefined } {
    const ageMs = performance.now() - this.measuredAt;
    return { byTopic: this.byTopic, ageMs: Number.isFinite(ageMs) ? ageMs : undefined };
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
    const { settings, identity } = this;
    const ready = [...this.inbox.subscriptions.values()].filter((it) =>
      this.topics.isReady(it.name),
    );
    if (ready.length === 0) return [];
    return withAdmin(
      settings,
      async (admin) => {
        const { topics } = await admin.describe(ready.map((it) => kafkaNameOf(settings, it)));
        const lags: [string, number][] = [];
        for (const subscription of ready) {
          const topic = topics.get(kafkaNameOf(settings, subscription));
          const starts = topic && (await this.starts.of(subscription, topic));
          if (!topic || !starts) continue;
          const group = consumerGroupOf(settings, identity, subscription);
          const unread = await unreadRanges(admin, group, topic, starts);
          lags.push([subscription.name, countOffsets(unread)]);
        }
        return lags;
      },
      signal,
    );
  }
}
