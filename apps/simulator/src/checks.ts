import type { TransportView } from './api.js';
import type { FleetJourney } from './fleet.js';

/** Says what is wrong with a transport, or nothing if all is as it should be. */
export type Check = (journey: FleetJourney, view: TransportView) => string | undefined;

/** Holds when the vehicle has sent every point but the one at its last stop. */
export const checkUnderway: Check = ({ points, routingFails }, view) =>
  differs('status', view.status, 'IN_TRANSIT') ??
  differs('positionCount', view.positionCount, points.length - 1) ??
  (view.eta || routingFails ? undefined : 'it has no ETA');

export const checkCompleted: Check = ({ plan, points }, view) => {
  const arrivals = plan.stops.map((stop) => stop.plannedAt);
  const departures = arrivals.map(
    (arrival) => points.find((point) => point.recordedAt > arrival)?.recordedAt ?? null,
  );
  const times = (field: 'arrivedAt' | 'departedAt'): unknown => view.stops.map((s) => s[field]);
  return (
    differs('status', view.status, 'COMPLETED') ??
    differs('positionCount', view.positionCount, points.length) ??
    differs('arrivedAt', times('arrivedAt'), arrivals) ??
    differs('departedAt', times('departedAt'), departures) ??
    differs('eta', view.eta, null)
  );
};

function differs(field: string, actual: unknown, expected: unknown): string | undefined {
  const [is, should] = [JSON.stringify(actual), JSON.stringify(expected)];
  return is === should ? undefined : `${field} is ${is}, expected ${should}`;
}
