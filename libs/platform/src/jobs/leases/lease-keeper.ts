import { Logger } from '@nestjs/common';
import { Loop } from '../../util/loop.js';
import type { JobSettings } from '../job-settings.js';
import type { LeaseRow, LeaseTable } from '../sql/leases.js';
import { planLeases } from './lease-plan.js';

const RENEW_MS = 500;
const HANDOVER_POLL_MS = 100;
const RETRY_MS = 250;
const PROBATION_MS = 60_000;

export interface Lease {
  readonly origin: number;
  readonly epoch: string;
  /** Set for a while after the origin's last owner died. */
  probation: boolean;
}

export interface LeaseHolder {
  /** The origins that are assigned to this instance now. */
  assigned(): ReadonlySet<number>;
  onAcquired(): void;
  /** Resolves once nothing runs under the leases, aborting what is left after `graceMs`. */
  vacate(leases: Lease[], graceMs: number): Promise<void>;
}

/** Renews, acquires and hands over this instance's leases. */
export class LeaseKeeper {
  readonly loop = new Loop(LeaseKeeper.name, () => this.step());

  private readonly logger = new Logger(LeaseKeeper.name);
  private readonly held = new Map<number, Lease>();
  /** Origins being handed over, and whether their jobs have stopped. */
  private readonly leaving = new Map<number, boolean>();
  /** Settles when nothing runs any more under the leases that have ended so far. */
  private vacated: Promise<void> = Promise.resolve();
  private validUntil = 0;
  private lapsedAt = -Infinity;
  private stopping = false;

  constructor(
    private readonly table: LeaseTable,
    private readonly settings: JobSettings,
    private readonly holder: LeaseHolder,
  ) {}

  /** The lease under which a job of `origin` may start now. */
  get(origin: number): Lease | undefined {
    // By the clock, because a process that was frozen gets here before its next renewal does.
    return performance.now() < this.validUntil ? this.held.get(origin) : undefined;
  }

  origins(): number[] {
    return [...this.held.keys()];
  }

  async stop(): Promise<void> {
    this.stopping = true;
    void this.end([...this.held.values()], this.settings.JOB_HANDOVER_TIMEOUT);
    await this.vacated;
    await this.loop.stop();
    // If this fails, the leases expire.
    await this.table.leave().catch(() => undefined);
  }

  private async step(): Promise<number> {
    const assigned = this.stopping ? new Set<number>() : this.holder.assigned();
    const rows = await this.renew(assigned);
    if (this.stopping) return RENEW_MS;
    this.follow(rows);

    const { acquire, giveUp } = planLeases(rows, assigned, performance.now() - this.lapsedAt);
    this.handOver(giveUp.flatMap(({ origin }) => this.held.get(origin) ?? []));
    // What was acquired is taken up from the next reading, so a lost reply changes nothing.
    if (acquire.length > 0 && (await this.table.acquire(acquire, PROBATION_MS)) > 0) return 0;
    const waiting = rows.some(
      ({ origin, mine, freeForMs }) => !mine && (assigned.has(origin) || freeForMs !== null),
    );
    return waiting ? HANDOVER_POLL_MS : RENEW_MS;
  }

  private async renew(assigned: ReadonlySet<number>): Promise<LeaseRow[]> {
    const { JOB_LEASE_TIMEOUT } = this.settings;
    const sentAt = performance.now();
    let rows: LeaseRow[];
    try {
      await this.releaseVacated();
      rows = await this.table.renew(JOB_LEASE_TIMEOUT, [...assigned]);
    } catch (error) {
      // The loop's own backoff would soon be longer than what is left of the leases.
      this.loop.wake(RETRY_MS);
      throw error;
    } finally {
      if (this.validUntil > 0 && performance.now() >= this.validUntil) {
        this.lapsedAt = performance.now();
        this.lose([...this.held.values()]);
      }
    }
    this.validUntil = sentAt + JOB_LEASE_TIMEOUT;
    return rows;
  }

  /** Makes the leases in memory those in the table. */
  private follow(rows: LeaseRow[]): void {
    const mine = rows.filter((row) => row.mine && !this.leaving.has(row.origin));
    const epochs = new Set(mine.map((row) => row.epoch));
    this.lose([...this.held.values()].filter((lease) => !epochs.has(lease.epoch)));

    const before = this.held.size;
    for (const { origin, epoch, probation } of mine) {
      const lease = this.held.get(origin);
      if (lease) lease.probation = probation;
      else this.held.set(origin, { origin, epoch, probation });
    }
    if (this.held.size === before) return;
    this.logger.log(`Acquired ${this.held.size - before} origins, and owns ${this.held.size}`);
    this.holder.onAcquired();
  }

  private lose(leases: Lease[]): void {
    if (leases.length === 0) return;
    this.logger.warn(`The leases of ${leases.length} origins ran out; aborting their jobs`);
    void this.end(leases, 0);
  }

  private handOver(leases: Lease[]): void {
    if (leases.length === 0) return;
    this.logger.log(`Handing over ${leases.length} origins`);
    for (const { origin } of leases) this.leaving.set(origin, false);
    // Not awaited: the other leases must be renewed meanwhile.
    void this.end(leases, this.settings.JOB_HANDOVER_TIMEOUT).then(() => {
      for (const { origin } of leases) this.leaving.set(origin, true);
      this.loop.wake();
    });
  }

  private end(leases: Lease[], graceMs: number): Promise<void> {
    for (const { origin } of leases) this.held.delete(origin);
    const vacated = this.holder.vacate(leases, graceMs);
    this.vacated = this.vacated.then(() => vacated);
    return vacated;
  }

  private async releaseVacated(): Promise<void> {
    const origins = [...this.leaving].filter(([, vacated]) => vacated).map(([origin]) => origin);
    if (origins.length === 0) return;
    await this.table.release(origins);
    for (const origin of origins) this.leaving.delete(origin);
  }
}
