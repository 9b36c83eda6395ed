import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Coordinates, estimateLegs } from '../../eta/src/geo.js';
import type { Place } from './journey.js';

interface Reply {
  status: number;
  body: object;
}

/** A route that ends at exactly one of these places fails. Only `--faults` plans such routes. */
export const FAULTS: (Reply & { destination: Place })[] = [
  {
    destination: { name: 'Kihnu (routing is down)', lat: 58.130503, lon: 23.990503 },
    status: 503,
    body: { message: 'Service Unavailable' },
  },
  {
    destination: { name: 'Ruhnu (no route)', lat: 57.800404, lon: 23.250404 },
    status: 400,
    body: { code: 'NoRoute', message: 'Impossible route between points' },
  },
  {
    destination: { name: 'Vormsi (routing is busy)', lat: 58.990429, lon: 23.230429 },
    status: 429,
    body: { message: 'Too Many Requests' },
  },
];

/**
 * A stand-in for OSRM's route service, on a free loopback port. It gives the estimate that `eta`
 * makes with no server, so using it changes no result, yet routing can be made to fail from outside.
 */
export async function startRoutingServer(): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    const { status, body } = replyTo(request.url ?? '');
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function replyTo(url: string): Reply {
  const path = /^\/route\/v1\/driving\/([^?]+)/.exec(url)?.[1] ?? '';
  const waypoints = path.split(';').map((pair): Coordinates => {
    const [lon = NaN, lat = NaN] = pair.split(',').map(Number);
    return { lat, lon };
  });
  const durations = estimateLegs(waypoints);
  if (durations.length === 0 || durations.some(Number.isNaN)) {
    return { status: 400, body: { code: 'InvalidUrl', message: 'URL string malformed' } };
  }

  const end = waypoints.at(-1);
  const fault = FAULTS.find(({ destination: { lat, lon } }) => lat === end?.lat && lon === end.lon);
  const legs = durations.map((duration) => ({ duration }));
  return fault ?? { status: 200, body: { code: 'Ok', routes: [{ legs }] } };
}
