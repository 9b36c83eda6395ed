import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';

/** Every field of a transport, from all three services. */
export const TRANSPORT = `
  id reference vehicleId status eta
  stops { name lat lon plannedAt arrivedAt departedAt eta }
  lastPosition { lat lon recordedAt } positions(last: 10) { lat lon recordedAt } positionCount`;

export const hour = (count: number) => new Date(Date.UTC(2026, 2, 1, count)).toISOString();

export const pointAt = (vehicleId: string, lat: number, at: number) => ({
  vehicleId,
  lat,
  lon: 0,
  recordedAt: hour(at),
});

export const graphqlAt = (url: string) => async (query: string, variables?: object) => {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  return JSON.parse(await response.text());
};

export const PLAN =
  'mutation ($input: PlanTransportInput!) { planTransport(input: $input) { id } }';
export const REPORT = 'mutation ($input: [PositionInput!]!) { reportPositions(input: $input) }';

/** A plan whose stops lie at latitudes 1, 2 and 3. */
export const planFor = (vehicleId: string) => ({
  reference: randomUUID(),
  vehicleId,
  stops: [1, 2, 3].map((lat) => ({
    name: `Stop ${lat}`,
    lat,
    lon: 0,
    plannedAt: hour(6 + 2 * lat),
  })),
});

export async function planTransport(
  graphql: ReturnType<typeof graphqlAt>,
  vehicleId: string,
): Promise<string> {
  const { data, errors } = await graphql(PLAN, { input: planFor(vehicleId) });
  expect(errors).toBeUndefined();
  return data.planTransport.id;
}
