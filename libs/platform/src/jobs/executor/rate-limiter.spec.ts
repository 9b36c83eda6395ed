import { expect, test } from 'vitest';
import { RateLimiter } from './rate-limiter.js';

/** How many jobs start in a minute, if there is always one waiting. */
function startsInAMinute(jobs: number, perMs: number, share: number): number {
  const limiter = new RateLimiter({ jobs, perMs }, () => share);
  let started = 0;
  for (let now = 0; now < 60_000; now += limiter.millisUntilNext() || 1) {
    const available = limiter.available(now);
    limiter.spend(available);
    started += available;
  }
  return started;
}

test.for([
  [10, 60_000, 1],
  [50, 1000, 0.25],
  [20_000, 1000, 0.5],
])('%d jobs in %d ms, at a share of %d, are reached and not passed', ([jobs, perMs, share]) => {
  const allowed = (jobs * share * 60_000) / perMs;
  expect(startsInAMinute(jobs, perMs, share)).toBeGreaterThan(allowed * 0.98);
  expect(startsInAMinute(jobs, perMs, share)).toBeLessThanOrEqual(allowed + 1);
});

test('a quiet spell saves up a tenth of a second', () => {
  const limiter = new RateLimiter({ jobs: 1000, perMs: 1000 }, () => 1);
  limiter.available(0);
  expect(limiter.available(3_600_000)).toBe(100);
});
