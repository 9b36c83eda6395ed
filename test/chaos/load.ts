import { setTimeout as sleep } from 'node:timers/promises';
import { OutsideProducer } from './outside-producer.js';
import { Random } from './random.js';

const SEND_EVERY_MS = 200;
const LARGEST_SEND = 2000;
export const PARTITIONS = 12;
const KEYS = 1000;
/** These get a fifth of the messages, so that their groups always have several waiting. */
const BUSY_KEYS = 10;
const TENANTS = 20;
/** A burst has as many messages as the steady load sends in this time. */
const BURST_SECONDS = 30;
const FLOODED_KEYS = 5000;

/** Bytes that are no text, a value that fails the schema, or one that a service's handler refuses. */
const POISONS = ['bytes', 'schema', 'first', 'second'] as const;

export const isBusyKey = (key: string) => Number(key.slice('key-'.length)) < BUSY_KEYS;

export interface Sent {
  key: string;
  n: number;
  tenant: string;
  call: boolean;
  poison?: (typeof POISONS)[number];
  /** The fault that sent it, on top of the steady load. */
  burst?: string;
  partition: number;
  value: Buffer;
}

/** The chain's input. It sends some messages again that Kafka has already acknowledged. */
export class Load {
  readonly acknowledged: (Sent & { sentAt: number; acknowledgedAt: number })[] = [];
  private readonly random: Random;
  private readonly repeats: Random;
  private readonly producer: OutsideProducer;
  private readonly burstProducer: OutsideProducer;
  private stoppedAt?: number;
  private made = 0;
  private numbered = 0;
  private perSecond = 0;
  private poisonsOwed = 0;

  constructor(brokers: string[], seed: number) {
    this.producer = new OutsideProducer(brokers, 'input');
    this.burstProducer = new OutsideProducer([...brokers], 'input');
    this.random = new Random(seed, 'load');
    this.repeats = new Random(seed, 'repeats');
  }

  poison(count: number) {
    this.poisonsOwed += count;
  }

  /** Keeps to its rate on average, so it catches up after an outage. */
  async run(perSecond: number) {
    this.perSecond = perSecond;
    const startedAt = performance.now();
    const due = () => ((this.stoppedAt ?? performance.now()) - startedAt) * (perSecond / 1000);
    while (!this.stoppedAt || this.made < due()) {
      await sleep(SEND_EVERY_MS);
      const length = Math.min(LARGEST_SEND, Math.ceil(due()) - this.made);
      if (length <= 0) continue;
      const fresh = Array.from({ length }, () => this.next());
      const repeats = this.acknowledged.slice(-length).filter(() => this.repeats.chance(0.01));
      await this.send(this.producer, fresh, repeats);
    }
  }

  /**
   * On top of the steady load, and on keys of its own. The hot key is one of the first tenant's, and
   * is handled in batches. The flood goes to every handler.
   */
  async burst(burst: 'hot-key' | 'flooding-tenant') {
    const all = Array.from({ length: BURST_SECONDS * this.perSecond }, (_, at) => {
      const index = burst === 'hot-key' ? 2 : at % FLOODED_KEYS;
      const tenant = burst === 'hot-key' ? 'tenant-0' : 'flooding';
      const message = { key: `${burst}-${index}`, n: this.numbered++, tenant, call: false };
      return {
        ...message,
        burst,
        partition: index % PARTITIONS,
        value: Buffer.from(JSON.stringify(message)),
      };
    });
    for (let at = 0; at < all.length; at += LARGEST_SEND) {
      await this.send(this.burstProducer, all.slice(at, at + LARGEST_SEND));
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
    this.made++;
    const message = {
      key: `key-${index}`,
      n: this.numbered++,
      tenant: `tenant-${index % TENANTS}`,
      call: random.chance(0.03),
      poison: poisoned ? POISONS[this.poisonsOwed % POISONS.length] : undefined,
    };
    // Latin-1, in which "ÿ" is a byte that UTF-8 never has.
    const text = JSON.stringify(message) + (message.poison === 'bytes' ? '\0ÿ' : '');
    return { ...message, partition: index % PARTITIONS, value: Buffer.from(text, 'latin1') };
  }

  private async send(producer: OutsideProducer, fresh: Sent[], repeats: Sent[] = []) {
    const sentAt = Date.now();
    await producer.send(
      [...fresh, ...repeats].map(({ key, n, partition, value }) => ({
        key,
        partition,
        value,
        id: `${n}`,
      })),
    );
    const acknowledgedAt = Date.now();
    this.acknowledged.push(...fresh.map((message) => ({ ...message, sentAt, acknowledgedAt })));
  }
}
