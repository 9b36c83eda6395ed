import { expect, test } from 'vitest';
import { delayMillis, formatMillis, toMillis, type Duration } from './duration.js';

test('durations are read in their units', () => {
  const durations: Duration[] = ['0ms', '250ms', '1.5s', '10m', '2h', '7d'];
  expect(durations.map(toMillis)).toEqual([0, 250, 1500, 600_000, 7_200_000, 604_800_000]);
  expect([5000, 1500].map(formatMillis)).toEqual(['5s', '1500ms']);
});

test.for(['5', '', '-1s', '5 s', '1w', 'NaNs', '1e3s', '36501d', `${'9'.repeat(200)}s`])(
  '%j is refused',
  (text) => {
    expect(() => toMillis(text as Duration)).toThrow(`"${text}" is not a duration`);
  },
);

test('a delay may also be milliseconds, which is what a duration setting holds', () => {
  expect([delayMillis('2s'), delayMillis(2000), delayMillis(0)]).toEqual([2000, 2000, 0]);
  for (const bad of [-1, NaN, Infinity]) {
    expect(() => delayMillis(bad)).toThrow(`${bad} is not a number of milliseconds`);
  }
});
