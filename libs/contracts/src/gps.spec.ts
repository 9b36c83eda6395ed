import { describe, expect, it } from 'vitest';
import { Gps } from './gps.js';

const sent = { vehicleId: 'tõuk-7', lat: 59.437, lon: 24.7536, recordedAt: '2026-03-01T08:00:00Z' };
const read = { ...sent, recordedAt: new Date('2026-03-01T08:00:00Z') };
const decode = (change: object) => Gps.codec.decode(JSON.stringify({ ...sent, ...change }));

describe('a gps message from an outside producer', () => {
  it.each([
    ['as documented', {}],
    ['with an offset', { recordedAt: '2026-03-01T10:00:00+02:00' }],
    ['as strftime writes an offset', { recordedAt: '2026-03-01T02:30:00-0530' }],
    ['as Postgres writes a time', { recordedAt: '2026-03-01 10:00:00+02' }],
    ['as Java writes a whole minute', { recordedAt: '2026-03-01T09:00+01:00' }],
    ['as Java writes a zone', { recordedAt: '2026-03-01T09:00:00+01:00[Europe/Paris]' }],
    ['as Java writes UTC', { recordedAt: '2026-03-01T08:00Z[UTC]' }],
    ['as GNU date writes a fraction', { recordedAt: '2026-03-01T08:00:00,000000000+00:00' }],
    ['in lower case', { recordedAt: '2026-03-01t08:00:00z' }],
    ['with nanoseconds', { recordedAt: '2026-03-01T08:00:00.000000123Z' }],
    ['with fields of its own', { speed: 71, heading: null }],
    ['with a padded vehicle id', { vehicleId: ' tõuk-7\r' }],
    ['with a decomposed vehicle id', { vehicleId: 'tõuk-7'.normalize('NFD') }],
  ])('reads the same %s', (_, change) => {
    expect(decode(change)).toEqual(read);
  });

  it.each([
    ['recordedAt', '2026-03-01T08:00:00'],
    ['recordedAt', '2026-03-01T08:00[Europe/Paris]'],
    ['recordedAt', '2026-03-01'],
    ['recordedAt', '2026-02-30T08:00:00Z'],
    ['recordedAt', '1980-01-06T00:00:00Z'],
    ['recordedAt', 1772352000],
    ['lat', '59,437'],
    ['lat', null],
    ['lon', 2445.216],
    ['vehicleId', ' '],
    ['vehicleId', 'truck\0'],
    ['vehicleId', 'truck\ud800'],
  ])('is refused, naming %s, for %j', (field, value) => {
    expect(() => decode({ [field]: value })).toThrow(`"gps": ${field}: `);
  });
});
