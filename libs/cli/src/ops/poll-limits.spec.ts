import { expect, test } from 'vitest';
import { pollLimits } from './poll-limits.js';

const inputs = {
  p95Ms: 2,
  partitions: 100,
  consumers: 3,
  maxPollIntervalMs: 60_000,
  maxPollRecords: 5000,
  sessionTimeoutMs: 10_000,
  storeTimeoutMs: 15_000,
};

test('a consumer gets its share of what the group can take', () => {
  expect(pollLimits(inputs)).toEqual({
    groupRecords: 72_000,
    consumerRecords: 24_000,
    mostRecords: 6000,
    leastIntervalMs: 13_000,
    fits: true,
  });
});

test('consumers beyond the partitions add nothing', () => {
  expect(pollLimits({ ...inputs, partitions: 2 }).groupRecords).toBe(48_000);
});

test('a batch must fit both the interval and the timeout of a store', () => {
  expect(pollLimits({ ...inputs, maxPollRecords: 6001 }).fits).toBe(false);
  expect(pollLimits({ ...inputs, maxPollIntervalMs: 10_000 })).toMatchObject({
    mostRecords: 4000,
    fits: false,
  });
});

test('the interval is never shorter than the session', () => {
  expect(pollLimits({ ...inputs, p95Ms: 0.01 }).leastIntervalMs).toBe(10_000);
});
