import kafkajs, { type Producer } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Outgoing {
  id: string;
  key: string;
  partition: number;
  value: Buffer;
}

/** Somebody else's producer, which shares no code with the library. */
export class OutsideProducer {
  private producer?: Producer;

  constructor(
    private readonly brokers: string[],
    private readonly topic: string,
  ) {}

  /** Sends the whole batch again until Kafka has acknowledged all of it. */
  async send(batch: Outgoing[]) {
    while (!(await this.trySend(batch))) await sleep(500);
  }

  private async trySend(batch: Outgoing[]) {
    const messages = batch.map(({ key, id, partition, value }) => {
      return { key, partition, value, headers: { ce_source: 'chaos', ce_id: id } };
    });
    try {
      const producer = this.producer ?? (await this.connect());
      const results = await producer.send({ topic: this.topic, messages, acks: -1, timeout: 5000 });
      // kafkajs leaves out a partition that has no leader, and reports success.
      const written = new Set(results.map(({ partition }) => partition));
      if (batch.every(({ partition }) => written.has(partition))) return true;
    } catch {
      // Brokers are being killed. The caller tries again, on a connection with new metadata.
    }
    void this.producer?.disconnect().catch(() => undefined);
    this.producer = undefined;
    return false;
  }

  private async connect() {
    const kafka = new kafkajs.Kafka({
      brokers: this.brokers,
      connectionTimeout: 3000,
      requestTimeout: 8000,
      logLevel: kafkajs.logLevel.NOTHING,
    });
    // Its own retries and its idempotent mode can both lose messages.
    this.producer = kafka.producer({
      idempotent: false,
      retry: { retries: 0 },
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    // With no retries, it would only ever try the first.
    this.brokers.push(...this.brokers.splice(0, 1));
    await this.producer.connect();
    return this.producer;
  }
}
