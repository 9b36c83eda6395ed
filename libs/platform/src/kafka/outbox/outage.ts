import { backoffDelay } from '../../util/backoff.js';

const WHOLE_TOPIC = { initialMs: 100, maxMs: 2000 };
const SHORTEST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;

/** What is known of one topic's failing partitions, to say how long their messages should wait. */
export class Outage {
  /** By partition, when it began to fail. */
  private readonly since = new Map<number, number>();
  private pauses = 0;

  succeeded(partition: number): void {
    this.since.delete(partition);
    this.pauses = 0;
  }

  failed(partition: number): void {
    if (!this.since.has(partition)) this.since.set(partition, performance.now());
  }

  /** Whether all of so many partitions are failing. A topic that was made again once had others. */
  covers(partitions: number): boolean {
    return [...this.since.keys()].filter((it) => it < partitions).length >= partitions;
  }

  /** How long to hold everything back, while nothing at all can be sent. */
  nextPauseMs(): number {
    return backoffDelay(WHOLE_TOPIC, ++this.pauses);
  }

  /** How long the keys of a failing partition wait. A change of leader is soon over, or else lasts. */
  waitMs(partition: number): number {
    const lasted = performance.now() - (this.since.get(partition) ?? Infinity);
    return Math.round(Math.min(LONGEST_WAIT_MS, Math.max(SHORTEST_WAIT_MS, lasted / 4)));
  }
}
