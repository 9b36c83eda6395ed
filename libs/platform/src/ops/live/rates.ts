import { Injectable } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { Notifications } from '../../database/notifications.js';
import { Metrics } from '../../observability/metrics.js';

const CHANNEL = 'waybill_rates';
const WINDOW_SAMPLES = 3;
const EXPIRY_MS = 5000;

/** Jobs done, named by type, or messages read, named by topic. */
type Kind = 'done' | 'read';
type Entry = [instance: string, counter: `${Kind} ${string}`, perSecond: number];
type Counts = Map<Entry[1], number>;

/**
 * The whole service's rates. A job that is done leaves no row to count, so each instance tells the
 * others its own by NOTIFY. An idle one says nothing, and what it last said expires.
 */
@Injectable()
export class Rates {
  private readonly samples: { at: number; counts: Counts }[] = [];
  private readonly heard = new Map<string, { at: number; entry: Entry }>();

  constructor(
    private readonly identity: AppIdentity,
    private readonly metrics: Metrics,
    private readonly notifications: Notifications,
  ) {
    notifications.listen(CHANNEL, {
      onMessage: (payload) => this.hear(JSON.parse(payload) as Entry[]),
    });
  }

  /** Per second, over the last few samples. */
  of(kind: Kind, name: string): number {
    let sum = 0;
    for (const { at, entry } of this.heard.values()) {
      if (entry[1] === `${kind} ${name}` && performance.now() - at < EXPIRY_MS) sum += entry[2];
    }
    return sum;
  }

  async sample(): Promise<void> {
    const [at, counts] = [performance.now(), await this.count()];
    for (const [key, heard] of this.heard) if (at - heard.at > EXPIRY_MS) this.heard.delete(key);
    const [oldest] = this.samples;
    if (this.samples.push({ at, counts }) > WINDOW_SAMPLES) this.samples.shift();
    if (!oldest) return;

    const entries = [...counts].flatMap(([counter, count]) => {
      const perSecond = (1000 * (count - (oldest.counts.get(counter) ?? 0))) / (at - oldest.at);
      const entry: Entry = [this.identity.instanceId, counter, perSecond];
      return perSecond > 0 ? JSON.stringify(entry) : [];
    });
    if (entries.length > 0) await this.notifications.broadcast(CHANNEL, entries);
  }

  private hear(entries: Entry[]): void {
    const at = performance.now();
    for (const entry of entries) this.heard.set(`${entry[0]} ${entry[1]}`, { at, entry });
  }

  private async count(): Promise<Counts> {
    const counts: Counts = new Map();
    for (const { labels, value } of await this.metrics.read('jobs_total')) {
      if (labels.outcome === 'done') counts.set(`done ${labels.type}`, value);
    }
    for (const { labels, value } of await this.metrics.read('messages_received_total')) {
      counts.set(`read ${labels.topic}`, value + (counts.get(`read ${labels.topic}`) ?? 0));
    }
    return counts;
  }
}
