import type { Consumer, EachBatchPayload } from 'kafkajs';
import { randomBytes } from 'node:crypto';
import { settlesWithin } from '../../util/promises.js';
import { KafkaConnection } from '../client/kafka-connection.js';
import { messagesOf, type Message } from '../inbox/read-message.js';
import type { KafkaSettings } from '../kafka-settings.js';
import type { OffsetRange } from './offsets.js';

const LEAVE_MS = 2000;

export interface Reading {
  service: string;
  topic: string;
  ranges: OffsetRange[];
  signal: AbortSignal;
  /** Gets each message once, in its partition's order. Calls do not overlap. */
  onMessages(messages: Message[]): Promise<void>;
}

/** Reads ranges of a topic in a group of its own, which commits nothing and so leaves no trace. */
export async function readAgain(settings: KafkaSettings, reading: Reading): Promise<void> {
  const { service, topic, ranges, signal } = reading;
  signal.throwIfAborted();
  if (ranges.length === 0) return;
  const connection = new KafkaConnection(settings, service);
  const consumer = connection.kafka.consumer({
    groupId: `${service}-${topic}-reconsume-${randomBytes(4).toString('hex')}`,
    maxWaitTimeInMs: 200,
    allowAutoTopicCreation: false,
    retry: { retries: 5, restartOnFailure: () => Promise.resolve(false) },
  });
  try {
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      new RangeReader(consumer, reading, resolve, reject).start().catch(reject);
    });
  } finally {
    await settlesWithin(consumer.disconnect(), LEAVE_MS);
    connection.destroy();
  }
}

class RangeReader {
  /** By partition, what is still to be read. */
  private readonly left: Map<number, OffsetRange>;

  constructor(
    private readonly consumer: Consumer,
    private readonly reading: Reading,
    private readonly onDone: () => void,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.left = new Map(reading.ranges.map((range) => [range.partition, { ...range }]));
  }

  async start(): Promise<void> {
    const { consumer } = this;
    const { topic } = this.reading;
    consumer.on(consumer.events.CRASH, ({ payload }) => this.onFailure(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      for (const partition of payload.memberAssignment[topic] ?? []) this.position(partition);
    });
    // A batch that holds only a transaction's marker never reaches `eachBatch`.
    consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload }) => {
      if (payload.batchSize === 0) this.advance(payload.partition, payload.lastOffset);
    });
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({ autoCommit: false, eachBatch: (payload) => this.take(payload) });
  }

  private position(partition: number): void {
    const { topic } = this.reading;
    const range = this.left.get(partition);
    if (range) this.consumer.seek({ topic, partition, offset: String(range.start) });
    else this.consumer.pause([{ topic, partitions: [partition] }]);
  }

  private async take({ batch }: EachBatchPayload): Promise<void> {
    const { partition } = batch;
    const range = this.left.get(partition);
    if (!range) return;
    const messages = messagesOf(batch).filter(
      ({ offset }) => Number(offset) >= range.start && Number(offset) < range.end,
    );
    try {
      // This may outlast the session. The consumer then joins again and seeks to what is left.
      await this.reading.onMessages(messages);
      this.advance(partition, batch.lastOffset());
    } catch (error) {
      // Not thrown, because kafkajs would retry a batch of which a part may be stored.
      this.left.clear();
      this.onFailure(error);
    }
  }

  private advance(partition: number, lastOffset: string): void {
    const range = this.left.get(partition);
    if (!range) return;
    range.start = Math.max(range.start, Number(lastOffset) + 1);
    if (range.start < range.end) return;
    this.left.delete(partition);
    this.position(partition);
    if (this.left.size === 0) this.onDone();
  }
}
