import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Loop } from '../../util/loop.js';
import { Hints } from '../enqueue/hints.js';
import { millisUntilNextDue, releaseDueJobs } from '../sql/release-due-jobs.js';

const PAGE = 1000;
const POLL_MS = 500;
const MIN_PAUSE_MS = 10;

/** The clock for backoffs and delayed jobs. It is in Postgres, so waiting takes no memory. */
@Injectable()
export class DueJobs {
  readonly loop = new Loop(DueJobs.name, () => this.step());

  constructor(
    private readonly pool: LibraryPool,
    private readonly hints: Hints,
  ) {}

  async step(): Promise<number> {
    const untilDue = await millisUntilNextDue(this.pool);
    if (untilDue > 0) return Math.min(POLL_MS, Math.max(MIN_PAUSE_MS, untilDue));
    const released = await releaseDueJobs(this.pool, PAGE);
    this.hints.announce(released);
    return released.length >= PAGE ? 0 : MIN_PAUSE_MS;
  }
}
