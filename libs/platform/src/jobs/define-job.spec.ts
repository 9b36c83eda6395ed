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

test.for(['0 6 31 4 *', '0 6 30 2 *', '0 0 6 1 1 * 2020', '2020-01-01T06:00:00'])(
  '"%s", which would never run, is refused',
  (cron) => {
    for (const timeZone of [undefined, 'Europe/Berlin']) {
      expect(() => defineRecurringJob('a', { cron, timeZone })).toThrow(`pattern, "${cron}". `);
    }
  },
);

test.for(['0 6 29 2 *', '0 6 31 4,5 *', '0 6 31 4 MON'])('the rare "%s" is accepted', (cron) => {
  expect(defineRecurringJob('a', { cron }).schedule?.nextRun()).toBeInstanceOf(Date);
});

test.for([
  ['30 23 * * *', ['03-28T01:30', '03-29T01:00', '03-30T00:30']],
  ['30 23 28 3,4 *', ['03-29T01:00', '04-29T00:30']],
] as const)('"%s" runs in Greenland, which skips the last hour of 28 March', ([cron, expected]) => {
  const { schedule } = defineRecurringJob('local', { cron, timeZone: 'America/Nuuk' });
  let tick = new Date('2026-03-27T12:00Z');
  const ticks = expected.map(() => (tick = schedule.nextRun(tick)).toISOString().slice(5, 16));
  expect(ticks).toEqual(expected);
});

// Berlin skips 02:00 to 03:00 on 29 March 2026, at 01:00 UTC, and repeats it on 25 October.
test.for([
  ['30 2 * * *', '03-28T00:00', ['03-28T01:30', '03-29T01:00', '03-30T00:30']],
  ['30 2,14 * * *', '03-29T00:00', ['03-29T01:00', '03-29T12:30']],
  ['30 * * * *', '03-29T00:00', ['03-29T00:30', '03-29T01:30']],
  ['*/30 2 * * *', '03-29T00:00', ['03-30T00:00']],
  ['30 2 * * *', '10-24T12:00', ['10-25T00:30', '10-26T01:30']],
  ['30 2 * * *', '10-25T01:10', ['10-26T01:30']],
  ['30 2,14 * * *', '10-25T00:00', ['10-25T00:30', '10-25T13:30']],
  ['30 * * * *', '10-25T00:00', ['10-25T00:30', '10-25T01:30', '10-25T02:30']],
] as const)('in Berlin, "%s" after %s UTC', ([cron, from, expected]) => {
  const { schedule } = defineRecurringJob('local', { cron, timeZone: 'Europe/Berlin' });
  let tick = new Date(`2026-${from}Z`);
  const ticks = expected.map(() => (tick = schedule.nextRun(tick)).toISOString().slice(5, 16));
  expect(ticks).toEqual(expected);
});

test('an unknown time zone is refused at once', () => {
  expect(() => defineRecurringJob('a', { cron: '0 3 * * *', timeZone: 'Europe/Tallin' })).toThrow(
    'Job "a" has an unknown time zone, "Europe/Tallin"',
  );
});

test('a group that an index cannot hold is stood in for by its hash', () => {
  expect(groupRef('q', 'é'.repeat(100)).group).toBe('é'.repeat(100));
  for (const key of ['é'.repeat(101), 'a\0', '\ud800', '', Buffer.from([255])]) {
    expect(groupRef('q', key).group).toMatch(/^sha256:[\da-f]{64}$/);
  }
});
