import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';
import { NO_TENANT, type GroupRef } from '../job.js';
import { unblockInvalid } from '../sql/refused-jobs.js';
import { scanHeads } from '../sql/scan-heads.js';
import type { Lane } from './lane.js';
import type { Scheduler } from './scheduler.js';
import { TenantSweep } from './tenant-sweep.js';
import { MAX_WANTED } from './wanted.js';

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
 * its own, which advances only as fast as that lane takes groups, and so does each of its tenants.
 */
export class Sweeper {
  readonly loop = new Loop(Sweeper.name, () => this.step());

  private readonly lanePasses = new Map<Lane, Pass>();
  private readonly tenants: TenantSweep;
  private routine: Pass | undefined;
  private routineDueAt = 0;
  private lastBusyMs = 0;

  constructor(
    private readonly pool: StatementPool,
    private readonly scheduler: Scheduler,
    private readonly origins: () => number[],
  ) {
    this.tenants = new TenantSweep(pool, scheduler, origins);
  }

  /** A lane has turned a hint away, or has made room for more. */
  look(): void {
    const { lanePasses, tenants, scheduler } = this;
    const isNeeded = scheduler.lanes.all.some(({ wanted }) => wanted.turnedAway.size > 0);
    if (isNeeded || lanePasses.size > 0 || tenants.isUnderWay) this.loop.wake();
  }

  /** Starts a pass over everything, from the beginning. */
  sweep(): void {
    this.routine = { busyMs: 0, mayHaveInvalid: true };
    this.tenants.sweep();
    this.scheduler.forgetFloors();
    this.loop.wake();
  }

  private async step(): Promise<number> {
    this.beginPasses();
    let busy = await this.tenants.step();

    if (performance.now() >= this.routineDueAt) this.routine ??= { busyMs: 0 };
    const { routine } = this;
    if (routine && (await this.advance(routine)) && this.routine === routine) {
      this.routine = undefined;
      this.routineDueAt = performance.now() + this.restAfter(routine);
    }

    busy ||= this.routine !== undefined;
    for (const [lane, pass] of this.lanePasses) {
      if (lane.wanted.countOf(NO_TENANT) >= MAX_WANTED) continue;
      if (await this.advance(pass, lane)) this.lanePasses.delete(lane);
      busy = true;
    }
    return busy ? 0 : Math.max(0, this.routineDueAt - performance.now());
  }

  private beginPasses(): void {
    for (const lane of this.scheduler.lanes.all) {
      const { turnedAway } = lane.wanted;
      for (const tenant of turnedAway) {
        if (tenant !== NO_TENANT) this.tenants.seek(lane, tenant);
        else if (this.lanePasses.has(lane)) continue;
        else this.lanePasses.set(lane, { busyMs: 0 });
        turnedAway.delete(tenant);
      }
    }
  }

  /** By the faster of two passes, since one may have sat through a blocked event loop or an outage. */
  private restAfter({ busyMs }: Pass): number {
    const workMs = Math.min(busyMs, this.lastBusyMs);
    this.lastBusyMs = busyMs;
    return Math.max(MIN_REST_MS, workMs * REST_FACTOR);
  }

  /** Hints one page of groups, all or only those of `lane` with no tenant. Tells whether it was the last. */
  private async advance(pass: Pass, lane?: Lane): Promise<boolean> {
    if (pass.mayHaveInvalid) pass.mayHaveInvalid = await unblockInvalid(this.pool, this.origins());
    if (pass.mayHaveInvalid) return false;
    const startedAt = performance.now();
    const heads = await scanHeads(this.pool, this.origins(), pass.after, PAGE);
    const { lanes, groups } = this.scheduler;
    for (const head of heads) {
      if (!head.runnable || lanes.paused.includes(head.type)) continue;
      if (!lane) groups.hint(head);
      else if (!head.tenant && lanes.of(head.type) === lane) groups.hint(head, { insist: true });
    }
    pass.after = heads.at(-1);
    pass.busyMs += performance.now() - startedAt;
    return heads.length < PAGE;
  }
}
