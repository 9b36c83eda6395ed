import type { LeaseRow } from '../sql/leases.js';

/** How long a free origin is left for its assignee, before whoever is alive adopts it. */
export const ADOPT_AFTER_MS = 1500;
/** The same for that of an owner who died, whose jobs have waited out its lease already. */
export const ADOPT_FROM_DEAD_AFTER_MS = 400;
/** How long an owner has to renew, once Postgres answers again. */
const RENEW_AFTER_OUTAGE_MS = 750;

export interface LeasePlan {
  acquire: LeaseRow[];
  giveUp: LeaseRow[];
  /** The group leases whose owners are gone or done. */
  revoke: LeaseRow[];
}

/**
 * The assignment says who should own an origin, and the lease says who does. This is one instance's
 * step from the second towards the first. An instance that is assigned nothing keeps what nobody
 * else wants, and so jobs go on while whoever assigns the origins is down.
 *
 * `inTouchMs` is the time since its own leases last ran out. After an outage of Postgres everyone's
 * have, and the first instance to come back must give the others time to renew theirs.
 */
export function planLeases(
  leases: LeaseRow[],
  assigned: ReadonlySet<number>,
  inTouchMs = Infinity,
): LeasePlan {
  const mayRenew = ({ released }: LeaseRow): boolean =>
    !released && inTouchMs < RENEW_AFTER_OUTAGE_MS;
  const isAbandoned = ({ freeForMs, wanted, released }: LeaseRow): boolean =>
    !wanted &&
    Math.min(freeForMs ?? 0, inTouchMs) >= (released ? ADOPT_AFTER_MS : ADOPT_FROM_DEAD_AFTER_MS);
  const free = leases.filter((it) => it.freeForMs !== null && !mayRenew(it));
  return {
    acquire: free.filter((it) => !it.groups && (assigned.has(it.origin) || isAbandoned(it))),
    giveUp: leases.filter((it) => !it.groups && it.mine && it.wanted && !assigned.has(it.origin)),
    revoke: free.filter((it) => it.groups),
  };
}
