import type { Release } from '../sql/leases.js';
import type { Lease } from './lease-keeper.js';

/** How the jobs under some leases come to their end. */
export interface Vacating {
  /** Resolves once the origins may go, but for their `busyGroups`. */
  readonly ready: Promise<void>;
  /** Resolves once nothing runs under the leases. */
  readonly ended: Promise<void>;
  /** The ids of the groups whose jobs still run under the lease. They only get fewer. */
  busyGroups(lease: Lease): string[];
}

interface Handover {
  readonly lease: Lease;
  readonly vacating: Vacating;
  isReady: boolean;
  /** How many groups the table has, once the origin has gone. */
  stored?: number;
}

/** The leases that an instance is giving up: first the origin, and then each group as its job ends. */
export class Handovers {
  private readonly byEpoch = new Map<string, Handover>();

  constructor(private readonly onDue: () => void) {}

  get isEmpty(): boolean {
    return this.byEpoch.size === 0;
  }

  has(epoch: string): boolean {
    return this.byEpoch.has(epoch);
  }

  leases(): Lease[] {
    return [...this.byEpoch.values()].map(({ lease }) => lease);
  }

  add(leases: Lease[], vacating: Vacating): void {
    const added = leases.map((lease): Handover => ({ lease, vacating, isReady: false }));
    for (const handover of added) this.byEpoch.set(handover.lease.epoch, handover);
    void vacating.ready.then(() => {
      for (const handover of added) handover.isReady = true;
      this.onDue();
    });
  }

  /** Forgets those that the table no longer shows as this instance's. */
  keepOnly(epochs: ReadonlySet<string>): void {
    for (const epoch of this.byEpoch.keys()) if (!epochs.has(epoch)) this.byEpoch.delete(epoch);
  }

  /** What the table does not say yet. */
  due(): Release[] {
    return [...this.byEpoch].flatMap(([epoch, { lease, vacating, isReady, stored }]) => {
      const groups = vacating.busyGroups(lease);
      return isReady && groups.length !== stored ? { epoch, groups } : [];
    });
  }

  stored(releases: Release[]): void {
    for (const { epoch, groups } of releases) {
      const handover = this.byEpoch.get(epoch);
      if (handover && groups.length > 0) handover.stored = groups.length;
      else this.byEpoch.delete(epoch);
    }
  }
}
