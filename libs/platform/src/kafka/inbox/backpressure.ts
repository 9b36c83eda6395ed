import type { CountedBacklog } from '../../jobs/sql/count-backlog.js';
import type { KafkaSettings } from '../kafka-settings.js';

export type PauseReason = 'backlog' | 'storage';

/** Decides when a consumer should leave messages in Kafka. */
export class Backpressure {
  private counted: CountedBacklog | undefined;
  private storedSince = 0;

  constructor(
    private readonly limits: Pick<KafkaSettings, 'INBOX_BACKLOG_LIMIT' | 'INBOX_STORAGE_LIMIT'>,
    private readonly count: () => CountedBacklog | undefined,
  ) {}

  /** `stored` is the number of jobs made since the last call. */
  check(stored: number): PauseReason | undefined {
    const latest = this.count();
    if (latest !== this.counted) this.storedSince = 0;
    this.counted = latest;
    this.storedSince += stored;
    const { total = 0, unheld = 0 } = latest ?? {};
    if (total + this.storedSince >= this.limits.INBOX_STORAGE_LIMIT) return 'storage';
    // Jobs that wait or waited behind a failure do not count, or one blocked group would stop all the others.
    if (unheld + this.storedSince >= this.limits.INBOX_BACKLOG_LIMIT) return 'backlog';
    return undefined;
  }
}
