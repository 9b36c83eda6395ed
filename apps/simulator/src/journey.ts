import type { GpsMessage } from '@app/contracts';
import { type Coordinates, estimateLegs } from '../../eta/src/geo.js';

export interface Place extends Coordinates {
  name: string;
}

export interface Plan {
  reference: string;
  vehicleId: string;
  stops: (Place & { plannedAt: Date })[];
}

/** A plan, and the points of a vehicle that keeps to it. */
export interface Journey {
  plan: Plan;
  points: GpsMessage[];
}

interface Outline {
  reference: string;
  vehicleId: string;
  places: Place[];
  start: Date;
  pointsPerLeg: (seconds: number) => number;
}

/** Drives in straight lines, with one point exactly on each stop at its planned time. */
export function createJourney(outline: Outline): Journey {
  const { reference, vehicleId, places, start, pointsPerLeg } = outline;
  const legs = estimateLegs(places);
  const stops: Plan['stops'] = [];
  const points: GpsMessage[] = [];
  let time = start.getTime();

  for (const [index, from] of places.entries()) {
    stops.push({ ...from, plannedAt: new Date(time) });
    const to = places[index + 1] ?? from;
    const seconds = Math.round(legs[index] ?? 0);
    const count = to === from ? 1 : pointsPerLeg(seconds);
    for (let step = 0; step < count; step++) {
      const share = step / count;
      points.push({
        vehicleId,
        lat: between(from.lat, to.lat, share),
        lon: between(from.lon, to.lon, share),
        recordedAt: new Date(time + share * seconds * 1000),
      });
    }
    time += seconds * 1000;
  }
  return { plan: { reference, vehicleId, stops }, points };
}

function between(from: number, to: number, share: number): number {
  return Number((from + (to - from) * share).toFixed(6));
}
