import { Logger } from '@nestjs/common';
import { inSeconds } from '../../util/duration.js';
import { Loop } from '../../util/loop.js';
import type { LoopStalls } from '../../execution/loop-stalls.js';
import type { JobSettings } from '../job-settings.js';
import type { LeaseRow, LeaseTable } from '../sql/leases.js';
import { Handovers, type Vacating } from './handovers.js';
import { ClockWatch, LeaseWaits } from './lease-health.js';
import { planLeases } from './lease-plan.js';
import { LONGEST_BLOCK_MS, type StandIn } from './stand-in.js';

/** A lease outlasts a pause that is half a second shorter, with time left for the renewal after it. */
const RENEW_MS = 300;
const HANDOVER_POLL_MS = 100;
const RETRY_MS = 100;
const LAPSE_CHECK_MS = 1000;
/**
 * How long an adopted origin works before it goes to its assignee. It has stood still for seconds,
 * and a handover that began before its jobs had started would add its own pause to that.
 */
const KEEP_ADOPTED_MS = 1000;
/** How long an instance may take to get its first leases, before health speaks of it. */
const PATIENCE_MS = 3000;
/** The same for an origin that another must hand over. */
const HANDOVER_PATIENCE_MS = 4000;

export interface Lease {
  readonly origin: number;
  readonly epoch: string;
  /** Set for a while after the origin's last owner died, or this one stalled for a whole lease. */
  probation: boolean;
}

export interface LeaseHolder {
  /** The origins that are assigned to this instance now. */
  assigned(): ReadonlySet<number>;
  onAcquired(): void;
  /** A group for which `isTaken` was true may run here now. */
  onFreed(): void;
  /** Nothing more starts under the leases. What still runs after `graceMs` is to be aborted. */
  vacate(leases: Lease[], graceMs: number): Vacating;
}

/** Renews, acquires and hands over this instance's leases. */
export class LeaseKeeper {
  readonly loop = new Loop(LeaseKeeper.name, () => this.step());
  readonly clock = new ClockWatch();

  private readonly logger = new Logger(LeaseKeeper.name);
  private readonly held = new Map<number, Lease & { keepUntil: number }>();
  /** The epochs that the table last showed as this instance's, leaving or not, with their origins. */
  private confirmed = new Map<string, number>();
  /** The groups of its origins whose jobs still run under an earlier owner's lease. */
  private taken: ReadonlySet<string> = new Set();
  private readonly handovers = new Handovers(() => this.loop.wake());
  /** Settles when nothing runs any more under the leases that have ended so far. */
  private vacated: Promise<void> = Promise.resolve();
  private readonly waits = new LeaseWaits(HANDOVER_PATIENCE_MS);
  private readonly startedAt = performance.now();
  private validUntil = 0;
  private lapseTimer: NodeJS.Timeout | undefined;
  private lapsedAt = -Infinity;
  private stopping = false;

  constructor(
    private readonly table: LeaseTable,
    private readonly settings: JobSettings,
    private readonly holder: LeaseHolder,
    private readonly standIn: StandIn,
    private readonly stalls: LoopStalls,
  ) {}

  start(): void {
    void this.standIn.start();
    this.loop.start();
  }

  /** The lease under which a job of `origin` may start now. */
  get(origin: number): Lease | undefined {
    return this.isValid() ? this.held.get(origin) : undefined;
  }

  /** Whether the group must wait for a job that has stayed with the origin's earlier owner. */
  isTaken(groupId: string): boolean {
    return this.taken.has(groupId);
  }

  /** Whether the origin that had this epoch is still this instance's, leaving or not. */
  holds(epoch: string): boolean {
    return this.confirmed.has(epoch) && this.isValid();
  }

  origins(): number[] {
    return [...this.held.keys()];
  }

  problem(): string | undefined {
    const { problem } = this.loop;
    if (this.isValid()) return problem ?? this.waits.problem();
    const millis = performance.now() - (this.validUntil || this.startedAt);
    if (!problem && millis < (this.validUntil ? LAPSE_CHECK_MS : PATIENCE_MS)) return undefined;
    const cause = problem ?? 'Postgres has not answered';
    return `has had no lease for ${inSeconds(millis)}, so no job starts here: ${cause}`;
  }

  /** Hands every origin over at once, and gives the running jobs `graceMs`. */
  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    this.handOver([...this.handovers.leases(), ...this.held.values()], graceMs);
    await this.vacated;
    await this.loop.stop();
    clearTimeout(this.lapseTimer);
    this.standIn.stop();
    this.confirmed.clear();
    // Postgres is out of reach, and there is nothing left to give back.
    if (this.loop.problem && !this.isValid()) return;
    // If this fails, the leases expire.
    await this.table.leave().catch(() => undefined);
  }

  private async step(): Promise<number> {
    const startedAt = performance.now();
    this.standIn.beat();
    const assigned = this.stopping ? new Set<number>() : this.holder.assigned();
    const rows = await this.renew(assigned);
    if (this.stopping) return this.handovers.isEmpty ? RENEW_MS : HANDOVER_POLL_MS;

    const plan = planLeases(rows, assigned, performance.now() - this.lapsedAt);
    const wanted = plan.giveUp.flatMap(({ origin }) => this.held.get(origin) ?? []);
    this.giveUp(wanted.filter(({ keepUntil }) => keepUntil <= performance.now()));
    // What was acquired is taken up from the next reading, so a lost reply changes nothing.
    if (plan.acquire.length > 0 && (await this.table.acquire(plan.acquire)) > 0) return 0;
    if (plan.revoke.length > 0 && (await this.table.revoke(plan.revoke)) > 0) return 0;
    const waiting = rows.some(
      ({ origin, mine, freeForMs, groups }) =>
        groups || (!mine && (assigned.has(origin) || freeForMs !== null)),
    );
    if (waiting) return HANDOVER_POLL_MS;
    return Math.max(0, startedAt + RENEW_MS - performance.now());
  }

  private async renew(assigned: ReadonlySet<number>): Promise<LeaseRow[]> {
    const { standIn, stalls } = this;
    // With no thread to stand in, the best guess is that the event loop will be blocked again.
    const margin = standIn.problem ? Math.min(stalls.longestMs(), LONGEST_BLOCK_MS) : 0;
    const leaseMs = this.settings.JOB_LEASE_TIMEOUT + Math.round(margin);
    const sentAt = performance.now();
    let rows: LeaseRow[];
    try {
      await this.release();
      rows = await this.table.renew(leaseMs, [...assigned]);
    } catch (error) {
      // The loop's own backoff would soon be longer than what is left of the leases.
      this.loop.wake(RETRY_MS);
      throw error;
    }
    const hadLapsed = this.validUntil > 0 && !this.isValid();
    // A clock that steps ahead ends everyone's leases, as an outage does.
    const moved = this.clock.read(rows.find(({ now }) => now)?.now ?? 0, sentAt);
    const isAfterGap = hadLapsed || moved > leaseMs;
    if (isAfterGap) this.lapsedAt = performance.now();
    this.validUntil = sentAt + leaseMs;
    const origins = rows.filter(({ groups }) => !groups);
    this.confirmed = new Map(origins.filter(({ mine }) => mine).map((it) => [it.epoch, it.origin]));
    standIn.renewed(performance.now() - sentAt);
    this.awaitLapse(this.validUntil - performance.now());
    this.waits.read(origins, assigned, isAfterGap);
    this.follow(rows, assigned);
    // Nobody has taken what is still held, but its hints have been turned away.
    if (hadLapsed) this.holder.onAcquired();
    return rows;
  }

  private isValid(): boolean {
    // By the clock, because a process that was frozen gets here before its next renewal does.
    return performance.now() < this.validUntil || this.standIn.holds();
  }

  /** Gives up the leases soon after they run out, if Postgres has not answered by then. */
  private awaitLapse(inMs: number): void {
    const stalledMs = this.stalls.totalMs();
    const check = (): void => {
      // After a stall, timers fire before the reply that is waiting has been read.
      const isUnsure = this.isValid() || this.stalls.totalMs() > stalledMs;
      if (isUnsure) this.awaitLapse(0);
      else this.lose([...this.handovers.leases(), ...this.held.values()]);
    };
    clearTimeout(this.lapseTimer);
    this.lapseTimer = setTimeout(check, Math.max(0, inMs) + LAPSE_CHECK_MS).unref();
  }

  /** Makes the leases in memory those in the table. */
  private follow(rows: LeaseRow[], assigned: ReadonlySet<number>): void {
    const epochs = new Set(rows.filter((row) => row.mine).map((row) => row.epoch));
    const known = [...this.handovers.leases(), ...this.held.values()];
    this.lose(known.filter((lease) => !epochs.has(lease.epoch)));
    this.handovers.keepOnly(epochs);
    const mine = rows.filter((row) => row.mine && !row.groups && !this.handovers.has(row.epoch));
    // These were on their way when the stop began.
    if (this.stopping) return this.handOver(mine, 0);

    const wereTaken = this.taken;
    this.taken = new Set(rows.flatMap(({ groups }) => groups ?? []));
    const before = this.held.size;
    const hasStalled = this.stalls.longestMs() > this.settings.JOB_LEASE_TIMEOUT;
    for (const { origin, epoch, ...row } of mine) {
      const probation = row.probation || hasStalled;
      const lease = this.held.get(origin);
      const keepUntil = assigned.has(origin) ? 0 : performance.now() + KEEP_ADOPTED_MS;
      if (lease) lease.probation = probation;
      else this.held.set(origin, { origin, epoch, probation, keepUntil });
    }
    if ([...wereTaken].some((id) => !this.taken.has(id))) this.holder.onFreed();
    if (this.held.size === before) return;
    this.logger.log(`Acquired ${this.held.size - before} origins, and owns ${this.held.size}`);
    this.holder.onAcquired();
  }

  private lose(leases: Lease[]): void {
    if (leases.length === 0) return;
    this.logger.warn(`The leases of ${leases.length} origins ran out; aborting their jobs`);
    const leaving = leases.filter(({ epoch }) => this.handovers.has(epoch));
    // If nobody has taken those yet, they are still to be released.
    this.handovers.add(leaving, this.end(leases, 0));
  }

  private giveUp(leases: Lease[]): void {
    if (leases.length === 0) return;
    this.logger.log(`Handing over ${leases.length} origins`);
    // A stall may have cost this instance its Kafka session. The job behind it would do the same to
    // each next owner, so it gets as long again to finish.
    const stalledMs = Math.min(this.stalls.longestMs(), LONGEST_BLOCK_MS);
    this.handOver(leases, (this.settings.JOB_HANDOVER_TIMEOUT ?? Infinity) + stalledMs);
  }

  private handOver(leases: Lease[], graceMs: number): void {
    if (leases.length > 0) this.handovers.add(leases, this.end(leases, graceMs));
  }

  private end(leases: Lease[], graceMs: number): Vacating {
    for (const lease of leases)
      if (this.held.get(lease.origin) === lease) this.held.delete(lease.origin);
    const vacating = this.holder.vacate(leases, graceMs);
    this.vacated = this.vacated.then(() => vacating.ended);
    return vacating;
  }

  private async release(): Promise<void> {
    const releases = this.handovers.due();
    if (releases.length === 0) return;
    for (const { epoch } of releases) this.confirmed.delete(epoch);
    await this.table.release(releases);
    this.handovers.stored(releases);
  }
}
