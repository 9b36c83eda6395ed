import { describe, expect, it } from 'vitest';
import type { Trip } from './trip.entity.js';
import { advance, stopsAhead, withEtas } from './trip.js';

const minute = (count: number) => new Date(Date.UTC(2026, 2, 1, 8, count));
/** Places lie on one meridian, so many metres north of the equator. */
const north = (metres: number) => ({ lat: metres / 111_195, lon: 0 });

const tripVia = (...stops: number[]): Trip => ({
  transportId: 'a',
  stops: stops.map((at) => ({ ...north(at), arrivedAt: null, departedAt: null, eta: null })),
  lastPosition: null,
  cancelled: false,
  revision: 0,
  quietChecks: 0,
});

/** One position a minute, from minute 0. */
const drive = (trip: Trip, ...places: number[]) =>
  places.reduce((before, at, i) => advance(before, { ...north(at), recordedAt: minute(i) }), trip);

const visits = (trip: Trip) =>
  trip.stops.map(
    (stop) => `${stop.arrivedAt?.getUTCMinutes() ?? ''}-${stop.departedAt?.getUTCMinutes() ?? ''}`,
  );

describe('advance', () => {
  it.each([
    ['arrives within 500 m', [0, 9000], [501, 499, 0], ['1-', '-']],
    ['departs at the first point beyond 500 m', [0, 9000], [0, 499, 501, 0, 700], ['0-2', '-']],
    ['departs and arrives with one point', [0, 9000], [0, 9000], ['0-1', '1-']],
    ['visits stops only in order', [0, 9000], [9000, 0], ['1-', '-']],
    ['does not end a round trip at its start', [0, 9000, 0], [0, 0], ['0-', '-', '-']],
    ['takes close stops one at a time', [0, 300, 9000], [0, 0, 900], ['0-2', '1-2', '-']],
    ['stops at the last arrival', [0, 9000], [0, 9000, 20_000], ['0-1', '1-']],
  ])('%s', (_, stops, places, expected) => {
    expect(visits(drive(tripVia(...stops), ...places))).toEqual(expected);
  });

  it.each([0, 1])('ignores a point of minute %i after that of minute 1', (late) => {
    const trip = drive(tripVia(0, 9000), 3000, 2000);
    expect(advance(trip, { ...north(0), recordedAt: minute(late) })).toBe(trip);
  });

  it('ignores points once cancelled', () => {
    const trip = { ...tripVia(0, 9000), cancelled: true };
    expect(drive(trip, 0)).toBe(trip);
    expect(stopsAhead(trip)).toEqual([]);
  });
});

describe('withEtas', () => {
  const trip = withEtas(drive(tripVia(0, 9000, 20_000), 0), minute(0), [600.2, 1200]);

  it('adds up the legs over the stops ahead, to the second', () => {
    expect(trip.stops.map((stop) => stop.eta)).toEqual([null, minute(10), minute(30)]);
  });

  it('gives way to the arrival', () => {
    const { stops } = advance(trip, { ...north(9000), recordedAt: minute(9) });
    expect(stops.map((stop) => stop.eta)).toEqual([null, null, minute(30)]);
  });
});
