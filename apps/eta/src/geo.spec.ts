import { expect, it } from 'vitest';
import { estimateLegs, metresBetween } from './geo.js';

const DEGREE = 111_195;

it.each([
  ['along a meridian', { lat: 58, lon: 24 }, { lat: 59, lon: 24 }, DEGREE],
  ['across the date line', { lat: 0, lon: 179.5 }, { lat: 0, lon: -179.5 }, DEGREE],
  ['over the pole', { lat: 89, lon: 0 }, { lat: 89, lon: 180 }, 2 * DEGREE],
  ['to the opposite point', { lat: 8, lon: 0 }, { lat: -8, lon: 180 }, 180 * DEGREE],
])('measures %s', (_, from, to, metres) => {
  expect(metresBetween(from, to) / metres).toBeCloseTo(1, 5);
});

it('estimates each leg at 70 km/h over 1.3 times the distance', () => {
  const legs = estimateLegs([0, 1, 1, 3].map((lat) => ({ lat, lon: 0 })));
  expect(legs.map(Math.round)).toEqual([7434, 0, 14_868]);
});
