import { expect, it, onTestFinished } from 'vitest';
import { estimateLegs, metresBetween } from '../../eta/src/geo.js';
import { fetchLegs } from '../../eta/src/osrm.js';
import { checkCompleted, checkUnderway } from './checks.js';
import { createFleet } from './fleet.js';
import { startRoutingServer } from './routing-server.js';

const fleet = createFleet({ transports: 63, seconds: 3600, faults: true });

const journey = createFleet({ transports: 1, seconds: 2, faults: false })[0]!;
const time = (point: number) => journey.points[point]?.recordedAt.toISOString() ?? null;
const stops = [0, 2, 4].map((at) => ({ name: 'S', arrivedAt: time(at), departedAt: time(at + 1) }));
const completed = {
  id: '',
  reference: '',
  status: 'COMPLETED',
  eta: null,
  positionCount: 5,
  stops,
};

it.each([
  [{}, undefined],
  [{ status: 'IN_TRANSIT' }, 'status'],
  [{ positionCount: 6 }, 'positionCount'],
  [{ eta: time(4) }, 'eta'],
  [{ stops: stops.toReversed() }, 'arrivedAt'],
  [{ stops: stops.map((stop) => ({ ...stop, departedAt: null })) }, 'departedAt'],
])('names the wrong field of a completed transport (case %#)', (change, field) => {
  expect(checkCompleted(journey, { ...completed, ...change })?.split(' ')[0]).toBe(field);
});

it('wants an ETA under way, unless routing is meant to fail', () => {
  const underway = { ...completed, status: 'IN_TRANSIT', positionCount: 4 };
  expect(checkUnderway(journey, underway)).toBe('it has no ETA');
  expect(checkUnderway({ ...journey, routingFails: true }, underway)).toBeUndefined();
});

it('puts exactly one point near each stop, on every route of the longest run', () => {
  for (const { plan, points } of fleet) {
    const near = plan.stops.map(
      (stop) => points.filter((p) => metresBetween(stop, p) <= 500).length,
    );
    expect(near).toEqual([1, 1, 1]);
  }
});

it("has a routing server that gives eta's own estimate, and fails only where planned", async () => {
  const server = await startRoutingServer();
  onTestFinished(() => server.close());
  const answers = await Promise.all(
    fleet
      .slice(0, 7)
      .map(({ plan }) =>
        fetchLegs(server.url, plan.stops, new AbortController().signal).catch(
          (error) => error.message,
        ),
      ),
  );
  const estimate = (index: number) => estimateLegs(fleet[index]!.plan.stops);
  const failure = (text: string) => expect.stringContaining(text);
  expect(answers).toEqual([
    failure('503'),
    estimate(1),
    estimate(2),
    failure('NoRoute'),
    estimate(4),
    estimate(5),
    failure('rate limiting'),
  ]);
});
