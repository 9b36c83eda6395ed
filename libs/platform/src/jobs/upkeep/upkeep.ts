import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Metrics } from '../../observability/metrics.js';
import type { Loop } from '../../util/loop.js';
import { JobSettings } from '../job-settings.js';
import { Pauses } from '../pauses.js';
import { Backlog } from './backlog.js';
import { DueJobs } from './due-jobs.js';
import { deadLetterExpiry } from './dead-letter-expiry.js';
import { historyExpiry } from './history-expiry.js';
import { RecurringJobs } from './recurring-jobs.js';

/** The chores that any instance may do, whatever origins it owns. */
@Injectable()
export class Upkeep {
  private readonly loops: Loop[];

  constructor(
    pool: LibraryPool,
    settings: JobSettings,
    dueJobs: DueJobs,
    recurringJobs: RecurringJobs,
    backlog: Backlog,
    metrics: Metrics,
    private readonly pauses: Pauses,
  ) {
    this.loops = [pauses.loop, dueJobs.loop, recurringJobs.loop, backlog.loop];
    this.add(historyExpiry(pool, settings));
    const keepMs = settings.DEAD_LETTER_RETENTION;
    if (keepMs) this.add(deadLetterExpiry(pool, metrics, keepMs));
  }

  /** Adds a chore of a layer above, before the start. */
  add(loop: Loop): void {
    this.loops.push(loop);
  }

  /** Call it in the same tick as the executor's start. */
  start(): void {
    this.pauses.holdUntilRead();
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
