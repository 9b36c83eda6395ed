import fc from 'fast-check';
import { expect, it } from 'vitest';
import { HOLD_MS, settle } from './ledger.js';

/** Instances that always have work, on a clock that moves a millisecond at a time. */
function simulate(limit, instances, millis: number, clock = (now: number) => now) {
  let ledger;
  const states = instances.map((it, n) => ({
    by: `i${n}`,
    askAt: 0,
    begun: [],
    starts: [],
    ...it,
  }));
  for (let now = 0; now < millis; now++) {
    for (const it of states) {
      if (now < it.askAt || now >= (it.diesAt ?? Infinity)) continue;
      const { by, priority = 0, lateMs = 0 } = it;
      const begun = it.begun.splice(0).map(([at, jobs]) => [now - at, jobs]);
      const asked = { by, begun, priority, kept: 0, wants: Infinity, isWaiting: true };
      const settled = settle(ledger, limit, { ...asked, now: clock(now), doubtMs: 0 });
      ledger = JSON.parse(JSON.stringify(settled.ledger));
      const usedAt = now + (settled.held > 0 && it.starts.length % 3 === 0 ? lateMs : 0);
      it.begun.push([usedAt, settled.held]);
      it.starts.push(...Array(settled.held).fill(usedAt));
      it.askAt = Math.max(usedAt + 1, now + settled.moreInMs);
    }
  }
  return states.map((it) => it.starts as number[]);
}

function isWithin({ jobs, perMs }, starts: number[][]) {
  const all = starts.flat().sort((a, b) => a - b);
  return all.every((at, n) => (all[n + jobs] ?? Infinity) - at >= perMs);
}

it('allows no stretch more than the limit, whoever is late or dies', () => {
  const limits = fc.record({
    jobs: fc.integer({ min: 1, max: 300 }),
    perMs: fc.integer({ min: 50, max: 2000 }),
  });
  const instance = fc.record({
    priority: fc.integer({ min: 0, max: 1 }),
    lateMs: fc.integer({ min: 0, max: HOLD_MS - 1 }),
    diesAt: fc.integer({ min: 0, max: 10_000 }),
  });
  fc.assert(
    fc.property(limits, fc.array(instance, { minLength: 1, maxLength: 4 }), (limit, instances) =>
      isWithin(limit, simulate(limit, instances, 6000)),
    ),
    { seed: 25, numRuns: 40 },
  );
});

it.each([
  [2, 1000, 1],
  [20, 1000, 1],
  [20, 1000, 3],
  [1000, 1000, 3],
  [600, 10_000, 5],
])('gives out nearly all of %i in %i ms, shared by %i instances', (jobs, perMs, count) => {
  const starts = simulate({ jobs, perMs }, Array(count).fill({}), 20_000);

  const share = (jobs * 20_000) / perMs / count;
  expect(starts.flat().length).toBeGreaterThan(0.96 * share * count);
  for (const own of starts) expect(own.length).toBeGreaterThan(0.7 * share);
});

it('gives a lower priority only what a higher one on another instance leaves', () => {
  const instances = [{ priority: 1, diesAt: 5000 }, { priority: 0 }];
  const [high, low] = simulate({ jobs: 100, perMs: 1000 }, instances, 10_000);

  expect(high.length).toBeGreaterThan(470);
  expect(low.filter((at) => at < 5000).length).toBeLessThan(10);
  expect(low.length).toBeGreaterThan(330);
});

it('goes on, and stays within the limit, when the clock is set back', () => {
  const limit = { jobs: 100, perMs: 1000 };
  const starts = simulate(limit, [{}], 5000, (now) => (now < 2000 ? now + 3_600_000 : now));

  expect(isWithin(limit, starts)).toBe(true);
  expect(starts.flat().length).toBeGreaterThan(470);
});
