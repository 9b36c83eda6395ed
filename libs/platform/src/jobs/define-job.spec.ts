import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { defineJob, defineRecurringJob } from './define-job.js';
import { groupRef } from './job.js';

afterEach(() => void vi.unstubAllEnvs());

const options = { schema: z.string(), group: String };

test("a name cannot be one of the library's own, nor hold a space", () => {
  expect(() => defineJob('publish:gps', options)).toThrow('Job type "publish:gps" must be');
  expect(() => defineJob('a', { ...options, queue: 'b c' })).toThrow('Queue "b c" must be');
});

test('a cron pattern is checked at once, and read in UTC', () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  const { schedule } = defineRecurringJob('nightly', { cron: '0 3 * * *' });
  expect(schedule?.nextRun(new Date('2026-07-01T12:00Z'))).toEqual(new Date('2026-07-02T03:00Z'));
  expect(() => defineRecurringJob('nightly', { cron: 'often' })).toThrow('invalid cron pattern');
});

test('a group that an index cannot hold is stood in for by its hash', () => {
  expect(groupRef('q', 'é'.repeat(100)).group).toBe('é'.repeat(100));
  for (const key of ['é'.repeat(101), 'a\0', '\ud800', '', Buffer.from([255])]) {
    expect(groupRef('q', key).group).toMatch(/^sha256:[\da-f]{64}$/);
  }
});
