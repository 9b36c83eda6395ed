import { Inject, Injectable } from '@nestjs/common';
import { LIBRARY_STATEMENT_TIMEOUT_MS } from '../../database/library-pool.js';
import { Pauses } from '../../jobs/pauses.js';
import { Backlog } from '../../jobs/upkeep/backlog.js';
import { Lag } from '../../kafka/admin/lag.js';
import { Inbox } from '../../kafka/inbox/inbox.js';
import { KafkaSettings } from '../../kafka/kafka-settings.js';
import { kafkaNameOf } from '../../kafka/names.js';
import { PUBLISHED_TOPICS, publishJobType } from '../../kafka/outbox/outbox.js';
import { Topics } from '../../kafka/topics.js';
import type { Topic } from '../../topic/define-topic.js';
import type { ConsumerTiming, Overview, Ownership, Wait } from '../api/index.js';
import { OpsPool } from '../ops-pool.js';
import { readOwnership } from '../sql/read-ownership.js';
import { ChartPoints } from './chart-points.js';
import { Rates } from './rates.js';
import { RollCall, type Roll } from './roll-call.js';
import { problemsOf, Waits } from './waits.js';

/** A type whose jobs are all younger is moving, whatever some instance's trouble. */
const LATE_SECONDS = 2;

/** The service as a whole. It reads no job: the counts are the ones that `Backlog` keeps. */
@Injectable()
export class ServiceReports {
  constructor(
    @Inject(PUBLISHED_TOPICS) private readonly published: Topic[],
    private readonly settings: KafkaSettings,
    private readonly pool: OpsPool,
    private readonly rollCall: RollCall,
    private readonly pauses: Pauses,
    private readonly waits: Waits,
    private readonly backlog: Backlog,
    private readonly inbox: Inbox,
    private readonly topics: Topics,
    private readonly lag: Lag,
    private readonly rates: Rates,
    private readonly chart: ChartPoints,
  ) {}

  async overview(): Promise<Overview> {
    const [ownership, lags, roll] = await Promise.all([
      readOwnership(this.pool),
      this.lag.read(),
      this.rollCall.take(),
    ]);
    return this.overviewOf(ownership, lags, roll);
  }

  /** Adds what the instance holds in memory to what had to be asked for. */
  overviewOf(ownership: Ownership, lags: ReadonlyMap<string, number>, roll: Roll): Overview {
    const { backlog, rates, settings } = this;
    return {
      ...ownership,
      problems: problemsOf(roll),
      pauses: this.pauses.all(),
      waits: this.waitsOf(roll),
      types: backlog.all().map(({ total, runnable: _, ...counts }) => {
        return { ...counts, waiting: total, rate: rates.of('done', counts.type) };
      }),
      consumes: [...this.inbox.subscriptions].map(([topic, subscription]) => ({
        topic,
        kafkaName: kafkaNameOf(settings, subscription),
        rate: rates.of('read', topic),
        lag: lags.get(topic) ?? null,
      })),
      publishes: this.published.map((it) => {
        const type = publishJobType(it.name);
        const names = { topic: it.name, kafkaName: kafkaNameOf(settings, it) };
        return { ...names, rate: rates.of('done', type), waiting: backlog.of(type)?.total ?? 0 };
      }),
      history: this.chart.points,
    };
  }

  private waitsOf({ findings }: Roll): Record<string, Wait> {
    const entries = this.backlog.all().flatMap(({ type, runnable, oldestSeconds }) => {
      const isLate = runnable > 0 && oldestSeconds >= LATE_SECONDS;
      const wait = this.waits.ofType(type, isLate ? findings : []);
      return wait ? [[type, wait] as const] : [];
    });
    return Object.fromEntries(entries);
  }

  /** The times are those of the instance that answers. */
  async timing(): Promise<ConsumerTiming> {
    const { settings, inbox, topics } = this;
    return {
      maxPollIntervalMs: settings.KAFKA_MAX_POLL_INTERVAL,
      maxPollRecords: settings.KAFKA_MAX_POLL_RECORDS,
      sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT,
      storeTimeoutMs: LIBRARY_STATEMENT_TIMEOUT_MS,
      consumers: Math.max(1, (await readOwnership(this.pool)).instances.length),
      topics: [...inbox.subscriptions].flatMap(([topic, { external }]) => {
        if (external && !topics.isReady(topic)) return [];
        return { topic, partitions: topics.partitionsOf(topic), ...inbox.times.summary(topic) };
      }),
    };
  }
}
