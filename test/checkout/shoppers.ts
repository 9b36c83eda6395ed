import { setTimeout as sleep } from 'node:timers/promises';
import { PARTITIONS } from '../chaos/load.js';
import { OutsideProducer, type Outgoing } from '../chaos/outside-producer.js';
import { Random } from '../chaos/random.js';
import type { Order } from './services/contracts.js';

const SEND_EVERY_MS = 200;

const named = (prefix: string, length: number) =>
  Array.from({ length }, (_, n) => `${prefix}-${n}`);

/** What each account begins with. The scarce articles and the poor customers soon run out. */
export const STOCK = new Map([
  ...named('article', 190).map((sku) => [sku, 1_000_000] as const),
  ...named('scarce', 10).map((sku) => [sku, 30] as const),
]);
export const MONEY = new Map([
  ...named('customer', 450).map((name) => [name, 100_000_000] as const),
  ...named('reviewed', 25).map((name) => [name, 100_000_000] as const),
  ...named('poor', 25).map((name) => [name, 5000] as const),
]);
const [SKUS, CUSTOMERS] = [[...STOCK.keys()], [...MONEY.keys()]];

/** Places the orders. Of every hundred, one is resent and one is placed again as a new message. */
export class Shoppers {
  readonly orders: Order[] = [];
  poisons = 0;

  private readonly producer: OutsideProducer;
  private readonly random: Random;
  private poisonsOwed = 0;

  constructor(brokers: string[], seed: number) {
    this.producer = new OutsideProducer(brokers, 'placed-orders');
    this.random = new Random(seed, 'orders');
  }

  poison(count: number) {
    this.poisonsOwed += count;
  }

  /** `progress` says what share of the orders is due by now. */
  async run(count: number, progress: () => number) {
    while (this.orders.length < count || this.poisonsOwed > 0) {
      await sleep(SEND_EVERY_MS);
      const batch: Outgoing[] = [];
      while (this.orders.length < Math.min(count, count * progress())) batch.push(...this.place());
      for (; this.poisonsOwed > 0; this.poisonsOwed--) {
        const id = `poison-${this.poisons++}`;
        batch.push({ id, key: id, partition: 0, value: Buffer.from(`{"id":"${id}"}`) });
      }
      if (batch.length > 0) await this.producer.send(batch);
    }
  }

  private place(): Outgoing[] {
    const { random } = this;
    const n = this.orders.length;
    const skus = new Set(Array.from({ length: 1 + random.below(3) }, () => random.pick(SKUS)));
    const lines = [...skus].map((sku) => ({ sku, quantity: 1 + random.below(4) }));
    const id = `order-${n}`;
    const order = { id, customer: random.pick(CUSTOMERS), cents: 100 + random.below(5000), lines };
    this.orders.push(order);
    const value = Buffer.from(JSON.stringify(order));
    const message = { id, key: id, partition: n % PARTITIONS, value };
    const repeat = { 0: message, 50: { ...message, id: `${id} again` } }[n % 100];
    return repeat ? [message, repeat] : [message];
  }
}
