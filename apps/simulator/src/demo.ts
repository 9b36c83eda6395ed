import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AccessDenied, type Api } from './api.js';
import { createJourney, type Place } from './journey.js';

const PREFIX = 'Demo: ';
const SECONDS_PER_POINT = 3;
const RETRY_MS = 5000;

const ROUTES: Record<string, Place[]> = {
  'Rye bread': [
    { name: 'Tallinn Old Town', lat: 59.437, lon: 24.7454 },
    { name: 'Kadriorg', lat: 59.4385, lon: 24.791 },
    { name: 'Pirita', lat: 59.4672, lon: 24.8335 },
  ],
  Tulips: [
    { name: 'Aalsmeer', lat: 52.2584, lon: 4.7817 },
    { name: 'Amstelveen', lat: 52.3025, lon: 4.8609 },
    { name: 'Amsterdam Centraal', lat: 52.3791, lon: 4.9003 },
  ],
  'Coffee beans': [
    { name: 'Hamburg Speicherstadt', lat: 53.5437, lon: 9.9886 },
    { name: 'Altona', lat: 53.5521, lon: 9.9352 },
    { name: 'Blankenese', lat: 53.5644, lon: 9.8147 },
  ],
};

/** Drives a few short routes in real time, over and over, until it is stopped or denied. */
export async function runDemo(api: Api): Promise<void> {
  await cancelLeftovers(api);
  await Promise.all(
    Object.entries(ROUTES).map(async ([cargo, places]) => {
      for (;;) await drive(api, cargo, places);
    }),
  );
}

/** An earlier demo was stopped in mid-journey, and nobody drives its transports now. */
async function cancelLeftovers(api: Api): Promise<void> {
  for (const status of ['PLANNED', 'IN_TRANSIT']) {
    await persist(async () => {
      for await (const { id, reference } of api.transports(status)) {
        if (reference.startsWith(PREFIX)) await api.cancel(id);
      }
    });
  }
}

async function drive(api: Api, cargo: string, places: Place[]): Promise<void> {
  const tag = randomBytes(3).toString('hex');
  const { plan, points } = createJourney({
    reference: `${PREFIX}${cargo} ${tag}`,
    vehicleId: `van-${tag}`,
    places,
    start: new Date(),
    pointsPerLeg: (seconds) => Math.ceil(seconds / SECONDS_PER_POINT),
  });
  await persist(() => api.plan(plan));
  for (const [index, point] of points.entries()) {
    await sleep(Math.max(0, point.recordedAt.getTime() - Date.now()));
    // Up to 50 m astray, like a real receiver. On a perfect course the ETA would never change.
    const lon = Number((point.lon + Math.sin(index * 2) / 1500).toFixed(6));
    await persist(() => api.report([{ ...point, lon }]));
  }
}

/** Apps restart under `npm run dev`, and every call here is safe to repeat. */
async function persist(call: () => Promise<unknown>): Promise<void> {
  for (let failures = 0; ; failures++) {
    try {
      await call();
      return;
    } catch (error) {
      if (error instanceof AccessDenied) throw error;
      if (failures === 3) console.error(`The demo keeps trying: ${(error as Error).message}`);
      await sleep(RETRY_MS);
    }
  }
}
