import type { Job } from '../../jobs/job.js';
import type { Delivery } from '../client/index.js';

/** Whether this instance holds the lease of that epoch right now. */
export type HoldsLease = (epoch: string) => boolean;

class JobDelivery implements Delivery {
  state: Delivery['state'] = 'unsent';
  place: Delivery['place'];

  constructor(
    readonly origin: number,
    readonly epoch: string,
    private readonly holds: HoldsLease,
  ) {}

  isAllowed(): boolean {
    return this.holds(this.epoch);
  }
}

/**
 * What has become of the messages whose jobs are still in the outbox, so that a job which runs again
 * sends nothing twice. Under a new lease that is forgotten: the owner in between may have sent an
 * older message of the key again, and then the newer must follow it again.
 *
 * So what an instance had sent and not yet deleted repeats when its origin moves. So can the message
 * with which a successor shuts a former owner out, and an unanswered send that cannot be repeated
 * exactly as it was.
 */
export class Deliveries {
  private readonly byJob = new Map<string, JobDelivery>();
  /** The origins for which a request of this instance may still be on its way. */
  private readonly inDoubt = new Set<number>();

  constructor(private readonly holds: HoldsLease) {}

  of({ id, origin, epoch }: Job): Delivery {
    const known = this.byJob.get(id);
    if (known?.epoch === epoch) return known;
    if (known?.state === 'in doubt') this.inDoubt.add(origin);
    const delivery = new JobDelivery(origin, epoch, this.holds);
    this.byJob.set(id, delivery);
    return delivery;
  }

  placeOf({ id }: Job): Delivery['place'] {
    return this.byJob.get(id)?.place;
  }

  /** So that an outage, in which every job is tried, takes no memory. */
  forgetUnsent(jobs: Job[]): void {
    for (const { id } of jobs) if (this.byJob.get(id)?.state === 'unsent') this.byJob.delete(id);
  }

  /** Their rows are gone. */
  forget(jobs: Job[]): void {
    for (const { id } of jobs) this.byJob.delete(id);
  }

  /** Returns those of the origins for which all that was sent has been answered. */
  handOver(origins: number[]): number[] {
    for (const [id, delivery] of this.byJob) {
      if (delivery.isAllowed() && !origins.includes(delivery.origin)) continue;
      if (delivery.state === 'in doubt') this.inDoubt.add(delivery.origin);
      this.byJob.delete(id);
    }
    return origins.filter((origin) => !this.inDoubt.delete(origin));
  }
}
