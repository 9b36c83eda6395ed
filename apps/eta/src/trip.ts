import { STOP_RADIUS_METRES } from '@app/contracts';
import { metresBetween } from './geo.js';
import type { Trip, TripPosition, TripStop } from './trip.entity.js';

/** The stops still to be reached: none once the trip is completed or cancelled. */
export function stopsAhead(trip: Trip): TripStop[] {
  return trip.cancelled ? [] : trip.stops.filter((stop) => !stop.arrivedAt);
}

/**
 * The trip after one more position. A late position, or one after the end, changes nothing. Stops
 * are visited in order, so a position arrives at one at most.
 */
export function advance(trip: Trip, { lat, lon, recordedAt }: TripPosition): Trip {
  const [next] = stopsAhead(trip);
  const isLate = trip.lastPosition !== null && recordedAt <= trip.lastPosition.recordedAt;
  if (!next || isLate) return trip;

  const isAt = (stop: TripStop): boolean => metresBetween(stop, { lat, lon }) <= STOP_RADIUS_METRES;
  const stops = trip.stops.map((stop) => {
    if (stop === next && isAt(stop)) return { ...stop, arrivedAt: recordedAt, eta: null };
    if (stop.arrivedAt && !stop.departedAt && !isAt(stop))
      return { ...stop, departedAt: recordedAt };
    return stop;
  });
  return { ...trip, stops, lastPosition: { lat, lon, recordedAt } };
}

/**
 * The trip with an ETA on each stop ahead, given the seconds that each leg takes from `start`. It
 * allows no time for the stops themselves.
 */
export function withEtas(trip: Trip, start: Date, legs: number[]): Trip {
  const ahead = stopsAhead(trip);
  let seconds = start.getTime() / 1000;
  const stops = trip.stops.map((stop) => {
    const leg = legs[ahead.indexOf(stop)];
    if (leg === undefined) return stop;
    seconds += leg;
    return { ...stop, eta: new Date(Math.round(seconds) * 1000) };
  });
  return { ...trip, stops };
}
