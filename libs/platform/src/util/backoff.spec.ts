import { afterEach, expect, test, vi } from 'vitest';
import { backoffDelay } from './backoff.js';

afterEach(() => void vi.restoreAllMocks());

test.for([
  [1, [1000, 2000, 4000, 5000, 5000]],
  [0, [500, 1000, 2000, 2500, 2500]],
] as const)('with a jitter of %d, it doubles up to its limit', ([random, expected]) => {
  vi.spyOn(Math, 'random').mockReturnValue(random);
  const delays = [1, 2, 3, 4, 1e6].map((n) => backoffDelay({ initialMs: 1000, maxMs: 5000 }, n));
  expect(delays).toEqual(expected);
});
