import { Turns } from '../../util/turns.js';
import { NO_TENANT, type Hint } from '../job.js';

export const MAX_WANTED = 20_000;
/** A tenant with fewer groups in line than this still gets in when others have filled the line. */
const FEW = 10;

/** The groups that one lane has heard of and not read yet. Their tenants take turns. */
export class Wanted {
  /** The tenants of which a hint was turned away, so that only a sweep can find its group. */
  readonly turnedAway = new Set<string>();

  private readonly hints = new Map<string, Hint>();
  private readonly line = new Turns<string>();

  constructor(private readonly onTurnedAway: () => void) {}

  get size(): number {
    return this.line.size;
  }

  countOf(tenant: string): number {
    return this.line.countOf(tenant);
  }

  /** A sweep, which waits for room first, insists. */
  add(id: string, { origin, queue, group, type, tenant }: Hint, insist: boolean): void {
    if (this.hints.has(id)) return;
    const whose = tenant ?? NO_TENANT;
    if (insist || this.hasRoomFor(whose)) {
      // Copied, because a hint may be a whole job, whose payload must not stay in memory.
      this.hints.set(id, { origin, queue, group, type, tenant });
      this.line.push(whose, id);
    } else if (!this.turnedAway.has(whose)) {
      this.turnedAway.add(whose);
      this.onTurnedAway();
    }
  }

  /** Moves the next group, or the next of `tenant`, to `taken`. Tells whether there was one. */
  moveTo(taken: Map<string, Hint>, tenant?: string): boolean {
    const id = tenant === undefined ? this.line.take() : this.line.takeOf(tenant);
    if (id === undefined) return false;
    taken.set(id, this.hints.get(id) as Hint);
    return this.hints.delete(id);
  }

  private hasRoomFor(tenant: string): boolean {
    return this.size < MAX_WANTED || (this.size < 2 * MAX_WANTED && this.countOf(tenant) < FEW);
  }
}
