import type { Trip } from './trip.entity.js';
import { stopsAhead } from './trip.js';

/**
 * Moving a timer for each position would be a write for each. So one timer checks this often in
 * SILENT_AFTER, and a position only resets the count, in the row that it updates anyway.
 * Silence is thus noticed up to one check late, and an outage counts as one however long it lasts.
 */
export const CHECKS_PER_SILENCE = 10;

/** The first check after a position comes at any time, so it does not count. */
export function isSilent({ quietChecks }: Trip): boolean {
  return (quietChecks ?? 0) > CHECKS_PER_SILENCE;
}

/** Whether the trip has a timer for its next check. */
export function isWatched(trip: Trip): boolean {
  return trip.quietChecks !== null && !isSilent(trip) && stopsAhead(trip).length > 0;
}

/** The trip after any position, even a late one. */
export function heardFrom(trip: Trip): Trip {
  return trip.quietChecks === 0 || trip.cancelled ? trip : { ...trip, quietChecks: 0 };
}
