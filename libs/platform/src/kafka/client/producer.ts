import type { KafkaSettings } from '../kafka-settings.js';
import { Brokers } from './brokers.js';
import { topicIn, type TopicState } from './cluster-state.js';
import { ProduceLine, type Failures } from './produce-line.js';
import type { PartitionBatch } from './produce.js';

/** How long leaders and partition counts are trusted. Only a topic in use is asked about. */
const FRESH_MS = 500;

export interface OutgoingMessage {
  partition: number;
  key: string | Buffer | null;
  value: string | Buffer | null;
  headers?: Record<string, string | Buffer>;
}

/**
 * Sends once, and tells what became of each partition. The caller retries.
 *
 * kafkajs's own producer fails or succeeds as a whole, and can report success for messages that it
 * lost: its retry skips a partition whose leader moved, and its idempotent mode reuses sequence numbers.
 */
export class Producer {
  private readonly brokers: Brokers;
  private readonly lines = new Map<string, ProduceLine>();
  private readonly described = new Map<string, { topic: Promise<TopicState>; until: number }>();

  constructor(settings: KafkaSettings, clientId: string) {
    this.brokers = new Brokers(settings, clientId);
  }

  /** The topic as it was a moment ago. Rejects if there is no such topic. */
  describe(name: string): Promise<TopicState> {
    const known = this.described.get(name);
    if (known && performance.now() < known.until) return known.topic;
    const entry = { topic: this.lookUp(name), until: Infinity };
    entry.topic.then(
      () => (entry.until = performance.now() + FRESH_MS),
      () => (entry.until = -Infinity),
    );
    this.described.set(name, entry);
    return entry.topic;
  }

  /**
   * Resolves with the error of each partition that failed. The messages of every other partition
   * are then with all of its replicas in sync.
   */
  async send(topic: TopicState, messages: OutgoingMessage[]): Promise<Map<number, Error>> {
    const batches = new Map<number, PartitionBatch>();
    for (const message of messages) {
      const { partition } = message;
      const batch = batches.get(partition);
      if (batch) batch.messages.push(message);
      else batches.set(partition, { partition, messages: [message] });
    }
    const leaderOf = (it: PartitionBatch): string | undefined =>
      topic.partitions[it.partition]?.leader;
    const all = [...batches.values()];
    const failures = await Promise.all(
      [...new Set(all.map(leaderOf))].map((leader) =>
        this.sendTo(
          leader,
          topic.name,
          all.filter((batch) => leaderOf(batch) === leader),
        ),
      ),
    );
    return new Map(failures.flat());
  }

  /** Ends what is under way, and refuses all that follows. */
  close(): void {
    this.brokers.close();
  }

  private async lookUp(name: string): Promise<TopicState> {
    const topic = topicIn(await this.brokers.describe([name]), name);
    if (!topic) throw new Error(`Kafka has no topic "${name}"`);
    return topic;
  }

  private async sendTo(
    leader: string | undefined,
    topic: string,
    partitions: PartitionBatch[],
  ): Promise<Failures> {
    if (leader === undefined) {
      return partitions.map(({ partition }) => [
        partition,
        new Error(`Partition ${partition} of "${topic}" has no leader`),
      ]);
    }
    let line = this.lines.get(leader);
    if (!line) this.lines.set(leader, (line = new ProduceLine(this.brokers, leader)));
    return line.send(topic, partitions);
  }
}
