import { expect, it } from 'vitest';
import { z } from 'zod';
import { isSamePlan, statusAfter, transportIdOf } from './transport.js';

it('derives a valid UUID from a reference, and always the same one', () => {
  expect(z.uuid().parse(transportIdOf('EXAMPLE-1'))).toBe('25ab204b-1fa5-8c1f-8854-8c9175d2183f');
  expect(transportIdOf('example-1')).not.toBe(transportIdOf('EXAMPLE-1'));
});

const stop = { name: 'Tartu', lat: 58.378, lon: 0, plannedAt: new Date(1000) };

it.each([
  [{ plannedAt: new Date(1000), lon: -0 }, true],
  [{ plannedAt: new Date(1001) }, false],
  [{ name: 'Riga' }, false],
  [{ lat: 58.379 }, false],
  [{ lon: 1 }, false],
])('compares plans whose stop has %j', (change, isSame) => {
  const plan = { vehicleId: 'v', stops: [stop] };
  expect(isSamePlan(plan, { ...plan, stops: [{ ...stop, ...change }] })).toBe(isSame);
});

it.each([
  [[null, null], 'PLANNED', null],
  [[new Date(1), null], 'IN_TRANSIT', null],
  [[new Date(1), new Date(2)], 'COMPLETED', new Date(2)],
])('takes arrivals %j for %s', (arrivals, status, finishedAt) => {
  const stops = arrivals.map((arrivedAt) => ({ arrivedAt, departedAt: null, eta: null }));
  expect(statusAfter({ transportId: 'a', revision: 1, stops })).toEqual({ status, finishedAt });
});
