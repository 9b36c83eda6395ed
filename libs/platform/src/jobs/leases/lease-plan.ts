import type { LeaseRow } from '../sql/leases.js';

/** How long a free origin is left for its assignee, before whoever is alive adopts it. */
export const ADOPT_AFTER_MS = 1500;

export interface LeasePlan {
  acquire: LeaseRow[];
  giveUp: LeaseRow[];
}

/**
 * Kafka says who should own an origin, and the lease says who does. This is one instance's step
 * from the second towards the first. An instance that is out of its consumer group is assigned
 * nothing: it keeps what nobody else wants, and so jobs go on while Kafka is down.
 */
export function planLeases(leases: LeaseRow[], assigned: ReadonlySet<number>): LeasePlan {
  return {
    acquire: leases.filter(
      ({ origin, freeForMs, wanted }) =>
        freeForMs !== null && (assigned.has(origin) || (!wanted && freeForMs >= ADOPT_AFTER_MS)),
    ),
    giveUp: leases.filter(({ origin, mine, wanted }) => mine && wanted && !assigned.has(origin)),
  };
}
