import { Injectable, Logger } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { Loop } from '../util/loop.js';
import { createTopics, wantedReplicas } from './admin/create-topics.js';
import { Admin } from './client/admin.js';
import { topicIn, type TopicState } from './client/metadata.js';
import { KafkaSettings } from './kafka-settings.js';
import { WatchedTopic, type TopicSpec } from './watched-topic.js';

export type { TopicSpec };

const WHILE_STARTING_MS = 200;
const WHILE_UNSETTLED_MS = 2000;
/** Each look is one request, on a connection that stays open. */
const WHILE_CALM_MS = 10_000;
/** How long a topic's consumer is kept back for a partition whose leader does not serve it. */
const OPENING_MS = 10_000;

/**
 * Creates the service's topics at its start, and from then on watches them for the health check. It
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
      for (const it of this.ready()) gauge.set({ topic: it.spec.name }, it.problems().length);
    });
  }

  /** Calls `onReady` once for each topic, when it can be used. */
  start(specs: TopicSpec[], onReady: (topic: string) => void): void {
    this.watched = specs.map((spec) => new WatchedTopic(spec));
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
    return this.ready().some(({ spec }) => spec.name === topic);
  }

  /** Throws, with the reason, for a topic that Kafka has not described yet. */
  partitionsOf(topic: string): number {
    const partitions = this.watched.find(({ spec }) => spec.name === topic)?.partitions;
    if (partitions !== undefined) return partitions;
    throw new Error(this.loop.problem ?? `"${topic}" is not ready yet`);
  }

  /** The loop's step: asks Kafka about the topics, and returns how long to wait before the next. */
  async look(): Promise<number> {
    const cluster = await this.admin.describe(this.watched.map(({ spec }) => spec.name));
    const replicas = wantedReplicas(this.settings, cluster.brokers.length);
    const missing: TopicSpec[] = [];
    for (const topic of this.watched.filter(({ spec }) => !cluster.withheld.has(spec.name))) {
      const state = cluster.topics.get(topic.spec.name);
      topic.observe(state, replicas);
      if (topic.ready) continue;
      if (!state) missing.push(topic.spec);
      else if (await this.isServed(state)) this.accept(topic);
    }
    this.logNewProblems();
    if (missing.length > 0)
      await createTopics(this.admin, this.settings, missing, cluster.brokers.length);
    // Throws Kafka's reason, now that the other topics have been seen to.
    for (const name of cluster.withheld.keys()) topicIn(cluster, name);

    if (this.isStarting()) return WHILE_STARTING_MS;
    return this.watched.some((it) => it.unsettled) ? WHILE_UNSETTLED_MS : WHILE_CALM_MS;
  }

  private problem(): string | undefined {
    const trouble = this.loop.problem ?? (this.isStarting() ? 'connecting' : []);
    return [trouble, this.topicProblems()].flat().join('; ') || undefined;
  }

  private isStarting(): boolean {
    return this.watched.some(({ ready }) => !ready);
  }

  private ready(): WatchedTopic[] {
    return this.watched.filter(({ ready }) => ready);
  }

  private topicProblems(): string[] {
    return this.ready().flatMap((topic) => topic.problems());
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
    this.onReady?.(topic.spec.name);
  }

  private logNewProblems(): void {
    const problems = this.topicProblems();
    for (const it of problems) if (!this.logged.includes(it)) this.logger.error(it);
    this.logged = problems;
  }
}
