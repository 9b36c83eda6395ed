import { Injectable, Logger } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { Loop } from '../util/loop.js';
import { createTopics, wantedReplicas } from './admin/create-topics.js';
import { Admin, type Access, type TopicState } from './client/index.js';
import { KafkaSettings } from './kafka-settings.js';
import { layoutOf, type Layout, type TopicSpec } from './layout.js';
import { WatchedTopic } from './watched-topic.js';

const WHILE_STARTING_MS = 200;
const WHILE_UNSETTLED_MS = 2000;
/** Each look is one request, on a connection that stays open. */
const WHILE_CALM_MS = 10_000;
/** How long a topic's consumer is kept back for a partition whose leader does not serve it. */
const OPENING_MS = 10_000;

/**
 * Creates the service's own topics at its start, and from then on watches them for the health check. It
 * never changes a topic, nor brings back one that was deleted: whoever did that may be about to
 * make it again with other settings.
 */
@Injectable()
export class Topics {
  private readonly logger = new Logger(Topics.name);
  private readonly loop = new Loop(Topics.name, () => this.look());
  private readonly admin: Admin;
  private readonly foundAt = new Map<string, number>();
  private watched: WatchedTopic[] = [];
  private logged: string[] = [];
  private onReady: ((topic: string) => void) | undefined;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly health: Health,
    metrics: Metrics,
  ) {
    this.admin = new Admin(settings);
    const help = 'What the health check finds wrong with a topic';
    metrics.collected('topic_problems', help, ['topic'], (gauge) => {
      for (const it of this.watched) gauge.set({ topic: it.name }, it.problems().length);
    });
  }

  /** Calls `onReady` once for each topic, by its contract's name, when it can be used. */
  start(specs: TopicSpec[], onReady: (topic: string) => void): void {
    const needsOf = (name: string): Access[] =>
      specs.flatMap((it) => (it.name === name && it.access) || []);
    this.watched = distinct(specs).map(
      (it) => new WatchedTopic(it.name, layoutOf(this.settings, it), needsOf(it.name)),
    );
    this.onReady = onReady;
    this.health.register('topics', { critical: false, check: () => this.problem() });
    this.loop.start();
  }

  async stop(): Promise<void> {
    this.onReady = undefined;
    const stopping = this.loop.stop();
    this.admin.close();
    await stopping;
  }

  isReady(topic: string): boolean {
    return this.watched.some(({ name, ready }) => ready && name === topic);
  }

  /** Throws, with the reason, for a topic that Kafka has not described yet. */
  partitionsOf(topic: string): number {
    const partitions = this.watched.find(({ name }) => name === topic)?.partitions;
    if (partitions !== undefined) return partitions;
    throw new Error(this.loop.problem ?? `"${topic}" is not ready yet`);
  }

  /** The loop's step: asks Kafka about the topics, and returns how long to wait before the next. */
  async look(): Promise<number> {
    const cluster = await this.admin.describe(this.watched.map(({ layout }) => layout.name));
    const replicas = wantedReplicas(this.settings, cluster.brokers.length);
    const missing: Layout[] = [];
    for (const topic of this.watched) {
      const { layout } = topic;
      const withheld = cluster.withheld.get(layout.name);
      if (withheld) {
        topic.withhold(withheld);
        continue;
      }
      const state = cluster.topics.get(layout.name);
      topic.observe(state, replicas);
      if (state) topic.config = await this.configOf(layout);
      if (topic.ready || topic.awaited) continue;
      if (!state) missing.push(layout);
      else if (await this.isServed(state)) this.accept(topic);
    }
    this.logNewProblems();
    if (missing.length > 0)
      await createTopics(this.admin, this.settings, missing, cluster.brokers.length);

    if (this.isStarting()) return WHILE_STARTING_MS;
    return this.watched.some((it) => it.unsettled) ? WHILE_UNSETTLED_MS : WHILE_CALM_MS;
  }

  private problem(): string | undefined {
    const trouble = this.loop.problem ?? (this.isStarting() ? 'connecting' : []);
    return [trouble, this.topicProblems()].flat().join('; ') || undefined;
  }

  private isStarting(): boolean {
    return this.watched.some(({ ready, awaited }) => !ready && !awaited);
  }

  /** A service that may not read them can still use the topic. */
  private configOf({ name, config }: Layout): Promise<WatchedTopic['config']> {
    return this.admin.config(name, Object.keys(config)).catch((error: Error) => error);
  }

  private topicProblems(): string[] {
    return this.watched.flatMap((topic) => topic.problems());
  }

  /** A new topic is in the metadata some time before its leaders have opened their logs. */
  private async isServed(topic: TopicState): Promise<boolean> {
    const foundAt = this.foundAt.get(topic.name) ?? performance.now();
    this.foundAt.set(topic.name, foundAt);
    if (performance.now() - foundAt > OPENING_MS) return true;
    const led = topic.partitions.filter(({ leader }) => leader !== undefined);
    return (await this.admin.offsets(topic, 'end')).size === led.length;
  }

  private accept(topic: WatchedTopic): void {
    if (topic.ready) return;
    topic.ready = true;
    this.onReady?.(topic.name);
  }

  private logNewProblems(): void {
    const problems = this.topicProblems();
    for (const it of problems) if (!this.logged.includes(it)) this.logger.error(it);
    this.logged = problems;
  }
}

/** One for each name. A later one wins, as a published contract should over a bare `@EventPattern`. */
function distinct(specs: TopicSpec[]): TopicSpec[] {
  const byName = new Map(specs.map((spec) => [spec.name, spec]));
  const disputed = specs.find(({ name, external }) => !external !== !byName.get(name)?.external);
  if (!disputed) return [...byName.values()];
  throw new Error(
    `Topic "${disputed.name}" is external in one place and the service's own in another. Use one contract for both.`,
  );
}
