import { z } from 'zod';

const AS_JAVASCRIPT_WRITES = /^.{10}T.{8}(\.\d+)?Z$/;

/**
 * Python and Postgres print a space for the "T", and `strftime` an offset with no colon. Java
 * leaves out seconds that are zero, and names the zone after the offset, which alone fixes the time.
 */
const toRfc3339 = (text: string): string =>
  AS_JAVASCRIPT_WRITES.test(text)
    ? text
    : text
        .replace(/\[[\w/+:-]{1,64}\]$/, '')
        .toUpperCase()
        .replace(/^(.{10}) /, '$1T')
        .replace(/^(.{16})(?=[Z+-])/, '$1:00')
        .replace(/^(.{19}),/, '$1.')
        .replace(/([+-]\d\d)$/, '$1:00')
        .replace(/([+-]\d\d)(\d\d)$/, '$1:$2');

const WELL_FORMED = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Someone who wrote 30 February would look in vain for a mistake in the format. */
function error({ input }: { input?: unknown }): string {
  const [, day, time, offset] = (typeof input === 'string' && WELL_FORMED.exec(input)) || [];
  if (!day) return 'expected an ISO 8601 time with a zone, such as 2026-03-01T08:00:00Z';
  if (!z.iso.date().safeParse(day).success) return `the date ${day} does not exist in the calendar`;
  if (!z.iso.time().safeParse(time).success) return `the time of day ${time} does not exist`;
  return `the offset ${offset} does not exist`;
}

const isoText = z
  .string({ error })
  .overwrite(toRfc3339)
  .check(z.iso.datetime({ offset: true, error }));

/**
 * A `Date` in code and ISO 8601 text in JSON. A time with no zone is ambiguous, so it fails.
 *
 * @example
 * const Payment = z.object({ id: z.uuid(), paidAt: isoDate });
 */
export const isoDate = z.codec(isoText, z.date(), {
  decode: (text) => new Date(text),
  encode: (date) => date.toISOString(),
});
