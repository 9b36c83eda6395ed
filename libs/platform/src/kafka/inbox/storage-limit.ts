import type { CountedBacklog } from '../../jobs/sql/count-backlog.js';

/**
 * Decides when a consumer must leave messages in Kafka, to spare Postgres's disk. No smaller
 * backlog is a reason: the next message may be of a key or a tenant that has none.
 */
export class StorageLimit {
  private counted: CountedBacklog | undefined;
  private storedSince = 0;

  constructor(
    private readonly limit: number,
    private readonly count: () => CountedBacklog | undefined,
  ) {}

  /** `stored` is the `size` of the jobs that were made since the last call. */
  isReached(stored = 0): boolean {
    const latest = this.count();
    if (latest !== this.counted) this.storedSince = 0;
    this.counted = latest;
    this.storedSince += stored;
    return (latest?.size ?? 0) + this.storedSince >= this.limit;
  }
}
