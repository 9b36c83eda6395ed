import { expect, test } from 'vitest';
import { StoreTimes } from './store-times.js';

test('the percentile is of records, so a few slow stores of one record do not set it', () => {
  const times = new StoreTimes();
  expect(times.summary('a')).toEqual({ records: 0, p95Ms: null, storeSize: 0 });
  times.add('a', 95, 95);
  for (let n = 0; n < 5; n++) times.add('a', 1, 30);
  expect(times.summary('a')).toEqual({ records: 100, p95Ms: 1, storeSize: 95 });
  times.add('a', 1, 30);
  expect(times.summary('a').p95Ms).toBe(30);
});

test('old stores are forgotten', () => {
  const times = new StoreTimes();
  times.add('a', 1000, 1e6);
  for (let n = 0; n < 1000; n++) times.add('a', 1, 2);
  expect(times.summary('a')).toEqual({ records: 1000, p95Ms: 2, storeSize: 1 });
});
