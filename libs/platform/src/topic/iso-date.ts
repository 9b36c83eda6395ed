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

const error = 'expected an ISO 8601 time with a zone, such as 2026-03-01T08:00:00Z';
const isoText = z
  .string({ error })
  .overwrite(toRfc3339)
  .check(z.iso.datetime({ offset: true, error }));

/** A `Date` in code and ISO 8601 text in JSON. A time with no zone is ambiguous, so it fails. */
export const isoDate = z.codec(isoText, z.date(), {
  decode: (text) => new Date(text),
  encode: (date) => date.toISOString(),
});
