import kafkajs, { type Producer } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from './random.js';

const PER_SECOND = 360;
const SEND_EVERY_MS = 200;
const LARGEST_SEND = 2000;
export const PARTITIONS = 12;
const KEYS = 1000;
/** These get a fifth of the messages, so that their groups always have several waiting. */
const BUSY_KEYS = 10;

/** Bytes that are no text, a value that fails the schema, or one that a service's handler refuses. */
const POISONS = ['bytes', 'schema', 'first', 'second'] as const;

export interface Sent {
  key: string;
  n: number;
  call: boolean;
  poison?: (typeof POISONS)[number];
  partition: number;
  value: Buffer;
}

/** An outside producer. It sends again what Kafka has not acknowledged, and some that it has. */
export class Load {
  readonly acknowledged: (Sent & { acknowledgedAt: number })[] = [];
  private readonly random: Random;
  private readonly repeats: Random;
  private producer?: Producer;
  private stoppedAt?: number;
  private made = 0;
  private poisonsOwed = 0;

  constructor(
    private readonly brokers: string[],
    seed: number,
  ) {
    this.random = new Random(seed, 'load');
    this.repeats = new Random(seed, 'repeats');
  }

  poison(count: number) {
    this.poisonsOwed += count;
  }

  /** Keeps to its rate on average, so it catches up after an outage. */
  async run() {
    const startedAt = performance.now();
    const due = () => ((this.stoppedAt ?? performance.now()) - startedAt) * (PER_SECOND / 1000);
    while (!this.stoppedAt || this.made < due()) {
      await sleep(SEND_EVERY_MS);
      const length = Math.min(LARGEST_SEND, Math.ceil(due()) - this.made);
      if (length <= 0) continue;
      const fresh = Array.from({ length }, () => this.next());
      const repeats = this.acknowledged.slice(-length).filter(() => this.repeats.chance(0.01));
      while (!(await this.send([...fresh, ...repeats]))) await sleep(500);
      const acknowledgedAt = Date.now();
      this.acknowledged.push(...fresh.map((message) => ({ ...message, acknowledgedAt })));
    }
  }

  /** `run` resolves once all that was due by now is acknowledged. */
  stop() {
    this.stoppedAt = performance.now();
  }

  private next(): Sent {
    const { random } = this;
    const index = random.below(random.chance(0.2) ? BUSY_KEYS : KEYS);
    const poisoned = this.poisonsOwed > 0 && random.chance(0.1);
    if (poisoned) this.poisonsOwed--;
    const message = {
      key: `key-${index}`,
      n: this.made++,
      call: random.chance(0.03),
      poison: poisoned ? POISONS[this.poisonsOwed % POISONS.length] : undefined,
    };
    // Latin-1, in which "ÿ" is a byte that UTF-8 never has.
    const text = JSON.stringify(message) + (message.poison === 'bytes' ? '\0ÿ' : '');
    return { ...message, partition: index % PARTITIONS, value: Buffer.from(text, 'latin1') };
  }

  private async send(batch: Sent[]) {
    const messages = batch.map(({ key, n, partition, value }) => {
      return { key, partition, value, headers: { ce_source: 'chaos', ce_id: `${n}` } };
    });
    try {
      const producer = this.producer ?? (await this.connect());
      const results = await producer.send({ topic: 'input', messages, acks: -1, timeout: 5000 });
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
