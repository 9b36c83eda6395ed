import { PermanentError, RetryLater } from '@app/platform/jobs';
import { z } from 'zod';
import type { Coordinates } from './geo.js';

const DEFAULT_WAIT_SECONDS = 10;
const LONGEST_WAIT_SECONDS = 600;

const route = z.object({ legs: z.array(z.object({ duration: z.number().nonnegative() })) });
const answer = z.object({ routes: z.tuple([route], route) });
const refusal = z.object({ code: z.string(), message: z.string().default('no reason given') });

/** Seconds of driving from each waypoint to the next, from OSRM's route service. */
export async function fetchLegs(
  server: string,
  waypoints: Coordinates[],
  signal: AbortSignal,
): Promise<number[]> {
  // Longitude comes first. Fixed notation, since JavaScript would write 0.0000001 as 1e-7.
  const path = waypoints.map(({ lat, lon }) => `${lon.toFixed(6)},${lat.toFixed(6)}`).join(';');
  const url = new URL(server);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/route/v1/driving/${path}`;
  url.searchParams.set('overview', 'false');

  const response = await fetch(url, { signal }).catch((error: Error) => {
    // fetch says only "fetch failed", and keeps the reason in `cause`.
    const reason = error.cause instanceof Error ? error.cause : error;
    throw new Error(`Cannot reach the routing server: ${reason.message}`, { cause: error });
  });
  // A proxy in front of the server may answer with HTML.
  const body: unknown = await response.json().catch(() => undefined);
  if (!response.ok) throw failure(response, body);

  const legs = answer.safeParse(body).data?.routes[0].legs;
  if (legs?.length !== waypoints.length - 1) {
    throw new Error('The routing server did not answer with an OSRM route through every stop');
  }
  return legs.map((leg) => leg.duration);
}

/** The class of the error tells the queue what to do next. */
function failure(response: Response, body: unknown): Error {
  if (response.status === 429) {
    const asked = Number(response.headers.get('retry-after'));
    const seconds = asked > 0 ? Math.min(asked, LONGEST_WAIT_SECONDS) : DEFAULT_WAIT_SECONDS;
    return new RetryLater(`${seconds}s`, 'The routing server is rate limiting');
  }
  const { data } = refusal.safeParse(body);
  if (response.status === 400 && data) {
    // NoRoute, NoSegment, TooBig and the like: the same request would get the same answer.
    return new PermanentError(`The routing server answered ${data.code}: ${data.message}`);
  }
  return new Error(`The routing server answered HTTP ${response.status}`);
}
