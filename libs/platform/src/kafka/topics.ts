import { Injectable, Logger } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { DEFAULT_PARTITIONS } from '../topic/define-topic.js';
import { describeError } from '../util/errors.js';
import { Loop } from '../util/loop.js';
import { withAdmin, type Admin } from './client/admin.js';
import type { TopicState } from './client/metadata.js';
import { KafkaSettings } from './kafka-settings.js';

const WHILE_CREATING_MS = 200;

export interface TopicSpec {
  name: string;
  /** Unknown for a topic that has no contract. */
  partitions?: number;
}

/** Makes sure that the service's topics exist. It never changes one that does. */
@Injectable()
export class Topics {
  private readonly logger = new Logger(Topics.name);
  private readonly loop = new Loop(Topics.name, () => this.step());
  private readonly stopped = new AbortController();
  private readonly counts = new Map<string, number>();
  private specs: TopicSpec[] = [];
  private onReady: (topic: string) => void = () => undefined;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly health: Health,
  ) {}

  /** Calls `onReady` once for each topic, when it can be used. */
  start(specs: TopicSpec[], onReady: (topic: string) => void): void {
    this.specs = specs;
    this.onReady = onReady;
    this.health.register('topics', { critical: false, check: () => this.problem() });
    this.loop.start();
  }

  async stop(): Promise<void> {
    const stopping = this.loop.stop();
    this.stopped.abort();
    await stopping;
  }

  isReady(topic: string): boolean {
    return this.counts.has(topic);
  }

  partitionsOf(topic: string): number {
    const partitions = this.counts.get(topic);
    if (partitions === undefined)
      throw new Error(this.loop.problem ?? `"${topic}" is not ready yet`);
    return partitions;
  }

  private problem(): string | undefined {
    if (this.pending().length > 0) return this.loop.problem ?? 'connecting';
    return this.specs.flatMap((spec) => this.mismatch(spec) ?? []).join('; ') || undefined;
  }

  private pending(): TopicSpec[] {
    return this.specs.filter(({ name }) => !this.counts.has(name));
  }

  private async step(): Promise<number> {
    await withAdmin(this.settings, (admin) => this.ensure(admin), this.stopped.signal);
    return this.pending().length > 0 ? WHILE_CREATING_MS : Infinity;
  }

  private async ensure(admin: Admin): Promise<void> {
    const cluster = await admin.describe(this.pending().map(({ name }) => name));
    const missing: TopicSpec[] = [];
    for (const spec of this.pending()) {
      const topic = cluster.topics.get(spec.name);
      if (!topic) missing.push(spec);
      else if (await isServed(admin, topic)) this.accept(spec, topic.partitions.length);
    }
    if (missing.length > 0) await this.create(admin, missing, cluster.brokers.length);
  }

  private accept(spec: TopicSpec, partitions: number): void {
    if (this.counts.has(spec.name) || this.stopped.signal.aborted) return;
    this.counts.set(spec.name, partitions);
    const mismatch = this.mismatch(spec);
    if (mismatch) this.logger.error(`${mismatch}. Changing it would reorder keys, so it stays.`);
    this.onReady(spec.name);
  }

  private mismatch({ name, partitions }: TopicSpec): string | undefined {
    const actual = this.counts.get(name);
    if (partitions === undefined || actual === partitions) return undefined;
    return `Topic "${name}" has ${actual} partitions, but its contract says ${partitions}`;
  }

  private async create(admin: Admin, specs: TopicSpec[], live: number): Promise<void> {
    const { KAFKA_CREATE_TOPICS, KAFKA_REPLICATION_FACTOR, KAFKA_BROKERS } = this.settings;
    const names = specs.map(
      ({ name, partitions = DEFAULT_PARTITIONS }) => `${name} (${partitions} partitions)`,
    );
    const lacking = `Kafka lacks the topics ${names.join(', ')}`;
    if (!KAFKA_CREATE_TOPICS) throw new Error(`${lacking}, and KAFKA_CREATE_TOPICS is off`);

    // The settings count too: a broker that is down today must not cost a topic a replica for good.
    const brokers = Math.max(live, KAFKA_BROKERS.length);
    const replicationFactor = KAFKA_REPLICATION_FACTOR ?? Math.min(3, brokers);
    const config = { 'min.insync.replicas': replicationFactor >= 3 ? '2' : '1' };
    const topics = specs.map(({ name, partitions = DEFAULT_PARTITIONS }) => ({
      name,
      partitions,
      replicas: replicationFactor,
      config,
    }));
    const [reason] = (await admin.create(topics)).values();
    if (reason) throw new Error(`${lacking}, and refuses to create them: ${describeError(reason)}`);
  }
}

/** A new topic is in the metadata some time before its leaders have opened their logs. */
async function isServed(admin: Admin, topic: TopicState): Promise<boolean> {
  const led = topic.partitions.filter(({ leader }) => leader !== undefined);
  return (await admin.offsets(topic, 'end')).size === led.length;
}
