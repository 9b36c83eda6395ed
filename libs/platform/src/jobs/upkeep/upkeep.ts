import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import type { Loop } from '../../util/loop.js';
import { JobSettings } from '../job-settings.js';
import { Backlog } from './backlog.js';
import { DueJobs } from './due-jobs.js';
import { pruner } from './pruner.js';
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
  ) {
    const keepMs = settings.DEAD_LETTER_RETENTION;
    const deadLetters = pruner(pool, { table: 'dead_job', key: 'seq', since: 'died_at', keepMs });
    this.loops = [dueJobs.loop, recurringJobs.loop, backlog.loop, deadLetters];
  }

  /** Adds a chore of a layer above, before the start. */
  add(loop: Loop): void {
    this.loops.push(loop);
  }

  start(): void {
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
