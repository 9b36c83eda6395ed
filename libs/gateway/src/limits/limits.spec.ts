import { afterEach, expect, it } from 'vitest';
import { enforce, LIMITS, setLimits } from './limits.js';

const defaults = { ...LIMITS };
afterEach(() => setLimits(defaults));

it('enforces a limit that is given, and keeps the others', () => {
  setLimits({ depth: 3, cost: undefined });

  expect(() => enforce('depth', 4)).toThrow('over the depth limit of 3');
  expect(LIMITS).toEqual({ ...defaults, depth: 3 });
});

it.each([
  [{ dept: 3 }, 'There is no limit "dept"'],
  [{ depth: 0 }, '"depth" must be a whole number'],
  [{ depth: NaN }, '"depth" must be a whole number'],
  [{ body: '1mb' }, '"body" must be a whole number'],
])('refuses %j', (limits, reason) => expect(() => setLimits(limits)).toThrow(reason));
