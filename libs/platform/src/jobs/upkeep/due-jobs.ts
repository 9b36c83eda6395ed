import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Loop } from '../../util/loop.js';
import { Hints } from '../enqueue/hints.js';
import { findDue, findDueTenants, type Line, type TenantOfType } from '../sql/find-due.js';
import { releaseDueJobs, restartBackoffs } from '../sql/release-due-jobs.js';

const PAGE = { jobs: 1000, bytes: 4_000_000 };
const POLL_MS = 500;
const MIN_PAUSE_MS = 10;

/** The clock for backoffs and delayed jobs. It is in Postgres, so waiting takes no memory. */
@Injectable()
export class DueJobs {
  readonly loop = new Loop(DueJobs.name, () => this.step());

  /** What Postgres's clock last showed. It may have been set back before the start, too. */
  private clockMs = Infinity;
  private hasStaleBackoffs = false;
  private lastTenant: TenantOfType | null = null;

  constructor(
    private readonly pool: LibraryPool,
    private readonly hints: Hints,
  ) {}

  async step(): Promise<number> {
    const { lines, inMs, nowMs } = await findDue(this.pool);
    this.hasStaleBackoffs ||= nowMs < this.clockMs;
    this.clockMs = nowMs;
    if (this.hasStaleBackoffs) {
      this.hasStaleBackoffs = (await restartBackoffs(this.pool, PAGE.jobs)) === PAGE.jobs;
    }
    if (inMs > 0)
      return Math.min(this.hasStaleBackoffs ? 0 : POLL_MS, Math.max(MIN_PAUSE_MS, inMs));

    const { jobs, unfinished } = await this.release(lines);
    if (jobs > 0 && unfinished.length > 0) await this.workOff(unfinished);
    return jobs >= PAGE.jobs ? 0 : MIN_PAUSE_MS;
  }

  /**
   * Goes on with lines that are longer than a page until it is time to look for others, and lets
   * their tenants take turns. It keeps each line's place, since a look from the front must pass
   * all that was released while any older snapshot was open.
   */
  private async workOff(types: Line[]): Promise<void> {
    const until = performance.now() + POLL_MS;
    let [lines, seeksTenants] = [types, true];
    while (lines.length > 0 && performance.now() < until) {
      if (seeksTenants) {
        const found = await findDueTenants(this.pool, this.lastTenant);
        this.lastTenant = found.stoppedAt;
        seeksTenants = found.stoppedAt !== null;
        lines = [...lines.filter(({ tenant }) => !tenant), ...found.lines];
      }
      const { jobs, unfinished } = await this.release(lines);
      // With none, the rest is locked by others.
      lines = jobs > 0 ? unfinished : [];
    }
  }

  private async release(lines: Line[]): Promise<{ jobs: number; unfinished: Line[] }> {
    const { released, unfinished } = await releaseDueJobs(this.pool, lines, PAGE);
    this.hints.announce(released);
    return { jobs: released.length, unfinished };
  }
}
