import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';
import type { GroupRef } from '../job.js';
import { unblockInvalid } from '../sql/refused-jobs.js';
import { scanHeads } from '../sql/scan-heads.js';
import type { Lane } from './lane.js';
import type { Scheduler } from './scheduler.js';

const PAGE = 1000;
const MIN_REST_MS = 5000;
/** Routine passes rest this many times as long as they worked, however many groups there are. */
const REST_FACTOR = 30;

interface Pass {
  after?: GroupRef;
  busyMs: number;
  /** Whether origins may have come from another instance, with messages that it could not read. */
  mayHaveInvalid?: boolean;
}

/**
 * Finds the groups that no hint has named, by walking all heads a page at a time. Hinted work
 * never waits for it. Besides the routine pass, a lane that has turned hints away gets a pass of
 * its own, which advances only as fast as that lane takes groups.
 */
export class Sweeper {
  readonly loop = new Loop(Sweeper.name, () => this.step());

  private readonly lanePasses = new Map<Lane, Pass>();
  private routine: Pass | undefined;
  private routineDueAt = 0;

  constructor(
    private readonly pool: StatementPool,
    private readonly scheduler: Scheduler,
    private readonly origins: () => number[],
  ) {}

  /** Starts a pass over everything, from the beginning. */
  sweep(): void {
    this.routine = { busyMs: 0, mayHaveInvalid: true };
    this.loop.wake();
  }

  private async step(): Promise<number> {
    if (performance.now() >= this.routineDueAt) this.routine ??= { busyMs: 0 };
    const { routine } = this;
    if (routine && (await this.advance(routine)) && this.routine === routine) {
      this.routine = undefined;
      this.routineDueAt = performance.now() + this.restAfter(routine);
    }

    for (const lane of this.scheduler.lanes.all) {
      if (!lane.overflowed || this.lanePasses.has(lane)) continue;
      lane.swept();
      this.lanePasses.set(lane, { busyMs: 0 });
    }
    let busy = this.routine !== undefined;
    for (const [lane, pass] of this.lanePasses) {
      if (!lane.takesHints) continue;
      if (await this.advance(pass, lane)) this.lanePasses.delete(lane);
      busy = true;
    }
    return busy ? 0 : Math.max(0, this.routineDueAt - performance.now());
  }

  private restAfter({ busyMs }: Pass): number {
    return Math.max(MIN_REST_MS, busyMs * REST_FACTOR);
  }

  /** Hints one page of groups, all or only those of `lane`. Tells whether it was the last. */
  private async advance(pass: Pass, lane?: Lane): Promise<boolean> {
    if (pass.mayHaveInvalid) pass.mayHaveInvalid = await unblockInvalid(this.pool, this.origins());
    if (pass.mayHaveInvalid) return false;
    const startedAt = performance.now();
    const heads = await scanHeads(this.pool, this.origins(), pass.after, PAGE);
    for (const head of heads) {
      if (!head.runnable || (lane && this.scheduler.lanes.of(head.type) !== lane)) continue;
      this.scheduler.groups.hint(head, { insist: lane !== undefined });
    }
    pass.after = heads.at(-1);
    pass.busyMs += performance.now() - startedAt;
    return heads.length < PAGE;
  }
}
