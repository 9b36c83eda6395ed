import { expect, test } from 'vitest';
import { selectionsOf } from './selections.js';

test.each(['retry', 'skip'] as const)(
  'the requests of a %s fit in 32 kB, with the longest keys and errors',
  (action) => {
    const errors = Array.from({ length: 50 }, (_, n) => String(n).padEnd(n % 7 ? 9 : 2000, '\x01'));
    const jobs = Array.from({ length: 2000 }, (_, n) => ({
      id: String(n).padStart(36),
      group: '\x01'.repeat(n % 256),
      error: n % 50,
    }));
    const selections = selectionsOf(action, { errors, jobs, more: false }, 'latest');
    expect(selections.flatMap(({ ids }) => ids)).toEqual(jobs.map(({ id }) => id));
    for (const it of selections) expect(Buffer.byteLength(JSON.stringify(it))).toBeLessThan(32_768);
  },
);
