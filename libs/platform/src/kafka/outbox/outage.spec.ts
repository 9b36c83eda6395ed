import { expect, test } from 'vitest';
import { Outage } from './outage.js';

test('partitions that a topic no longer has do not make it fail as a whole', () => {
  const outage = new Outage();
  for (const partition of [0, 7, 8]) outage.failed(partition);
  expect(outage.covers(2)).toBe(false);

  outage.failed(1);
  expect(outage.covers(2)).toBe(true);
});
