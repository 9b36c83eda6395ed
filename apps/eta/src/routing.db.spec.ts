import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Positions, Progress, Transports, TransportStatus } from '@app/contracts';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { DataSource, type EntityManager } from 'typeorm';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { AppModule } from './app.module.js';
import { TripsService } from './trips.service.js';

const hour = (count: number) => new Date(Date.UTC(2026, 2, 1, count));

/** Each leg takes an hour. A test can act while the call is open, or have it refused. */
const duringCall = vi.fn<() => Promise<{ status: number; code?: string } | void>>();
const osrm = createServer(async (request, response) => {
  const { status, code } = (await duringCall()) ?? { status: 200, code: 'Ok' };
  const legs = request.url!.match(/;/g)!.map(() => ({ duration: 3600 }));
  response.writeHead(status).end(JSON.stringify({ code, routes: [{ legs }] }));
});

let app: TestApp;
beforeAll(async () => {
  await once(osrm.listen(0, '127.0.0.1'), 'listening');
  const ROUTING_URL = `http://127.0.0.1:${(osrm.address() as AddressInfo).port}`;
  app = await createTestApp(AppModule, { env: { ROUTING_URL } });
});
afterAll(async () => {
  await app.close();
  osrm.close();
});

let id: string;
const plan = (status: TransportStatus) => {
  const stops = [1, 2, 3].map((lat) => ({ name: 'Stop', lat, lon: 0, plannedAt: hour(8) }));
  return { id, reference: id, vehicleId: 'v', status, stops, createdAt: hour(0), finishedAt: null };
};
const position = (lat: number, at: number) => ({
  transportId: id,
  lat,
  lon: 0,
  recordedAt: hour(at),
});
const stops = () =>
  app.published(Progress).findLast(({ transportId }) => transportId === id)!.stops;
const etas = () => stops().map((stop) => stop.eta?.getUTCHours());
const inTransaction = (work: (trips: TripsService, tx: EntityManager) => Promise<void>) =>
  app.get(DataSource).transaction((tx) => work(app.get(TripsService), tx));

beforeEach(async () => {
  id = randomUUID();
  duringCall.mockReset();
  await app.deliver(Transports, plan(TransportStatus.PLANNED));
  await app.deliver(Positions, position(1, 8));
});

it('takes the ETAs from the routing server', async () => {
  await app.drain();
  expect(etas()).toEqual([undefined, 9, 10]);
});

it('publishes no stale ETA after an arrival during the call', async () => {
  duringCall.mockImplementationOnce(() =>
    inTransaction((trips, tx) => trips.track(tx, [position(2, 14)])),
  );
  await app.drain();
  const published = app.published(Progress).filter(({ transportId }) => transportId === id);
  expect(published.map((message) => message.stops[2]?.eta)).toEqual([null, null, hour(15)]);
});

it('publishes no ETA after a cancellation during the call', async () => {
  duringCall.mockImplementationOnce(() =>
    inTransaction((trips, tx) => trips.plan(tx, plan(TransportStatus.CANCELLED))),
  );
  await app.drain();
  expect(duringCall).toHaveBeenCalledOnce();
  expect(etas()).toEqual([undefined, undefined, undefined]);
});

it('waits for an arrival that has not committed when the call returns', async () => {
  const lockWaits = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  let arrival: Promise<void> | undefined;
  duringCall.mockImplementationOnce(
    () =>
      new Promise((answer) => {
        arrival = inTransaction(async (trips, tx) => {
          await trips.track(tx, [position(2, 14), position(3, 15)]);
          answer();
          await expect.poll(() => app.get(DataSource).query(lockWaits)).toHaveLength(1);
        });
      }),
  );
  await app.drain();
  await arrival;
  expect(stops().at(-1)).toEqual({ arrivedAt: hour(15), departedAt: null, eta: null });
});

it('skips a route that does not exist, and asks again at the next position', async () => {
  duringCall.mockResolvedValueOnce({ status: 400, code: 'NoRoute' });
  await expect(app.drain()).rejects.toThrow('NoRoute');
  await app.deliver(Positions, position(1.5, 9));
  await app.drain();
  expect(etas()).toEqual([undefined, 10, 11]);
});
