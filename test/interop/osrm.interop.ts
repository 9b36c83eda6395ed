// The sample's `eta` asks a real OSRM for routes, on a map of two roads that do not meet.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Positions, Progress, Transports, TransportStatus } from '@app/contracts';
import { PermanentError } from '@app/platform/jobs';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { AppModule } from '../../apps/eta/src/app.module.js';
import { fetchLegs } from '../../apps/eta/src/osrm.js';
import { fillOnce, userCache } from '../../libs/cli/src/stack/cache.js';
import { Child } from '../../libs/cli/src/stack/child.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';

// The OSRM project's own package, which holds its programs.
const VERSION = '26.10.0';
const installed = join(userCache(), `osrm-${VERSION}`);
const program = (name: string) => join(installed, 'osrm/bin', name);

/** Places on the main road, which runs north, 11.1 km apart. The island has a road of its own. */
const [south, middle, north] = [58, 58.1, 58.2].map((lat) => ({ lat, lon: 25 }));
const island = { lat: 58.1, lon: 23 };
/** The car profile drives at 80% of a road's speed limit, which is 50 km/h. */
const LEG_SECONDS = 11_130 / (40 / 3.6);

const MAP = `<osm version="0.6">
  ${[south, middle, north, island, { lat: 58.11, lon: 23 }]
    .map(({ lat, lon }, index) => `<node id="${index + 1}" version="1" lat="${lat}" lon="${lon}"/>`)
    .join('')}
  <way id="1" version="1">
    <nd ref="1"/><nd ref="2"/><nd ref="3"/><tag k="highway" v="primary"/><tag k="maxspeed" v="50"/>
  </way>
  <way id="2" version="1"><nd ref="4"/><nd ref="5"/><tag k="highway" v="primary"/></way>
</osm>`;

let folder: string;
let port: number;
let osrm: Child;
let app: TestApp;
const url = () => `http://127.0.0.1:${port}`;
const ask = (...waypoints) => fetchLegs(url(), waypoints, AbortSignal.timeout(60_000));

async function startOsrm() {
  const args = ['--ip', '127.0.0.1', '--port', `${port}`, '--max-viaroute-size', '101', 'map.osrm'];
  osrm = new Child(program('osrm-routed'), args, { name: 'OSRM', cwd: folder, output: () => {} });
  await vi.waitFor(() => ask(south, middle), { timeout: 60_000 });
}

beforeAll(async () => {
  await fillOnce(installed, async (target) => {
    // Only the programs are used, so the Python that the package is built for does not matter.
    const wheelOnly = ['--python-version', '3.12', '--only-binary', ':all:', '--no-deps'];
    await execa('python3', [
      '-m',
      'pip',
      'install',
      '--target',
      target,
      ...wheelOnly,
      `osrm-bindings==${VERSION}`,
    ]);
  });
  folder = await mkdtemp(join(tmpdir(), 'waybill-osrm-'));
  await writeFile(join(folder, 'map.osm'), MAP);
  const profile = join(installed, 'osrm/share/profiles/car.lua');
  await execa(program('osrm-extract'), ['--profile', profile, 'map.osm'], { cwd: folder });
  await execa(program('osrm-contract'), ['map.osrm'], { cwd: folder });
  port = await freePort();
  await startOsrm();
  app = await createTestApp(AppModule, { env: { ROUTING_URL: url() } });
});

afterAll(async () => {
  await app?.close();
  await osrm?.stop();
  if (folder) await rm(folder, { recursive: true });
});

const start = new Date('2026-03-01T08:00:00Z');

/** Puts a vehicle at the first of these stops. Returns how many legs' time each stop is away. */
async function depart(...places) {
  const id = randomUUID();
  const stops = places.map((place) => ({ name: 'Stop', ...place, plannedAt: start }));
  const plan = { id, reference: id, vehicleId: id, stops, createdAt: start, finishedAt: null };
  await app.deliver(Transports, { ...plan, status: TransportStatus.PLANNED });
  await app.deliver(Positions, { transportId: id, ...places[0], recordedAt: start });
  return () =>
    app
      .published(Progress)
      .findLast(({ transportId }) => transportId === id)!
      .stops.map(({ eta }) => eta && (eta.getTime() - start.getTime()) / 1000 / LEG_SECONDS);
}

test('the ETAs are the driving times on the map', async () => {
  const legsAway = await depart(south, middle, north);
  await app.drain();
  expect(legsAway()).toEqual([null, expect.closeTo(1, 1), expect.closeTo(2, 1)]);
});

test('the longest plan is routed, and a longer route than the server allows is not retried', async () => {
  const zigzag = (length: number) =>
    Array.from({ length }, (_, index) => [south, middle][index % 2]);
  expect(await ask(...zigzag(101))).toHaveLength(100);
  const error = await ask(...zigzag(102)).catch((it) => it);
  expect([error.constructor, error.message]).toEqual([
    PermanentError,
    expect.stringContaining('TooBig'),
  ]);
});

test('a stop that no road leads to fails at once, and leaves no ETA', async () => {
  const legsAway = await depart(south, island);
  await expect(app.drain()).rejects.toThrow('The routing server answered NoRoute');
  expect(legsAway()).toEqual([null, null]);
});

test('the ETA comes once the server is back from an outage', async () => {
  await osrm.stop();
  const legsAway = await depart(north, south);
  await expect(app.drain()).rejects.toThrow('Cannot reach the routing server');
  await startOsrm();
  await app.advance('1m');
  expect(legsAway()).toEqual([null, expect.closeTo(2, 1)]);
});
