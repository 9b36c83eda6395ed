import { randomBytes } from 'node:crypto';
import ms from 'ms';
import { createJourney, type Journey, type Place } from './journey.js';
import { FAULTS } from './routing-server.js';

const CITIES: Place[] = [
  { name: 'Tallinn', lat: 59.437, lon: 24.7536 },
  { name: 'Tartu', lat: 58.378, lon: 26.729 },
  { name: 'Riga', lat: 56.9496, lon: 24.1052 },
  { name: 'Vilnius', lat: 54.6872, lon: 25.2797 },
  { name: 'Kaunas', lat: 54.8985, lon: 23.9036 },
  { name: 'Klaipėda', lat: 55.7033, lon: 21.1443 },
  { name: 'Pärnu', lat: 58.3859, lon: 24.4971 },
];

/** Keeps points over 500 m apart, so that exactly one of them arrives at each stop. */
const MAX_POINTS_PER_LEG = 60;
const FAULTY_EVERY = 3;

export interface FleetJourney extends Journey {
  routingFails: boolean;
}

export interface FleetOptions {
  transports: number;
  seconds: number;
  faults: boolean;
}

/** Journeys of three stops and up to two points a second, with names that no earlier run used. */
export function createFleet({ transports, seconds, faults }: FleetOptions): FleetJourney[] {
  const run = randomBytes(3).toString('hex');
  const start = new Date(Date.now() - ms('12h'));
  const perLeg = Math.min(Math.max(Math.round(seconds), 2), MAX_POINTS_PER_LEG);

  return Array.from({ length: transports }, (_, index) => {
    const first = index % CITIES.length;
    const places = [...CITIES, ...CITIES].slice(first, first + 3);
    const isFaulty = faults && index % FAULTY_EVERY === 0;
    const fault = isFaulty ? FAULTS[(index / FAULTY_EVERY) % FAULTS.length] : undefined;
    const journey = createJourney({
      reference: `SIM-${run}-${index + 1}`,
      vehicleId: `sim-${run}-${index + 1}`,
      places: fault ? places.with(2, fault.destination) : places,
      start,
      pointsPerLeg: () => perLeg,
    });
    return { ...journey, routingFails: isFaulty };
  });
}
