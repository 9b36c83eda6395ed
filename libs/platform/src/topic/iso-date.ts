import { z } from 'zod';

/** A `Date` in code and ISO 8601 text in JSON. A time with no zone is ambiguous, so it fails. */
export const isoDate = z.codec(
  z.iso.datetime({
    offset: true,
    error: 'expected an ISO 8601 time with a zone, such as 2026-03-01T08:00:00Z',
  }),
  z.date(),
  { decode: (text) => new Date(text), encode: (date) => date.toISOString() },
);
