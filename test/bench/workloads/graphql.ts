// The sample's own resolvers, with and without loaders and lookahead.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import type { Lab } from '../harness/lab.js';
import { median, type Row } from '../harness/race.js';
import { ask, prepareSample, type SampleOptions } from './sample-stack.js';

const ADDED_MS = 5;
const AT = '2026-03-01T08:00:00.000Z';

// 1,000 transports, each with 3 stops and 20 positions. Each row says whose it is.
const idOf = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;
const ID = "('00000000-0000-4000-8000-' || lpad(n::text, 12, '0'))::uuid";
const EACH = 'generate_series(1, 1000) AS n';
const timeOf = (n: number) => new Date(Date.parse(AT) + n * 1000).toISOString();
const TIME = `'${AT}'::timestamptz + n * interval '1 s'`;

const TRANSPORTS = `
  INSERT INTO transport (id, reference, vehicle_id, status, created_at)
    SELECT ${ID}, n, n, 'IN_TRANSIT', ${TIME} FROM ${EACH};
  INSERT INTO stop (transport_id, index, name, lat, lon, planned_at)
    SELECT ${ID}, i, n || '.' || i, 59, 24, '${AT}' FROM ${EACH}, generate_series(0, 2) AS i;
  INSERT INTO visit (transport_id, index, eta)
    SELECT ${ID}, i, ${TIME} FROM ${EACH}, generate_series(0, 2) AS i;
  ANALYZE`;
const POSITIONS = `
  INSERT INTO position (transport_id, vehicle_id, lat, lon, recorded_at)
    SELECT ${ID}, n, i, n % 180, '${AT}'::timestamptz + i * interval '1 s'
    FROM ${EACH}, generate_series(1, 20) AS i;
  ANALYZE`;
const TRIPS = `
  INSERT INTO trip (transport_id, stops, cancelled, revision)
    SELECT ${ID}, jsonb_build_array(stop, stop, stop), false, 1
    FROM ${EACH}, jsonb_build_object('lat', 59, 'lon', 24, 'arrivedAt', null, 'departedAt', null,
      'eta', to_char((${TIME}) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')) AS stop;
  ANALYZE`;

const stopsOf = (n: number) => [0, 1, 2].map((i) => ({ name: `${n}.${i}`, eta: timeOf(n) }));

/** The median time of one request after another. The first half of the time is for warming up. */
async function latencyOf(lab: Lab, url: string, query: string, expected: object) {
  const times: number[] = [];
  for (const keep of [false, true]) {
    const endAt = performance.now() + lab.scaled(2500, 500);
    while (performance.now() < endAt) {
      const sentAt = performance.now();
      const data = await ask(url, query);
      if (keep) times.push(performance.now() - sentAt);
      assert.deepEqual(data, expected);
    }
  }
  return median(times);
}

const list = (without?: SampleOptions['without']) => async (lab: Lab) => {
  const sample = await prepareSample(lab, { without });
  const { transports, telemetry, eta, gateway } = await sample.startAll();
  await transports.db.query(TRANSPORTS);
  await telemetry.db.query(POSITIONS);
  await eta.db.query(TRIPS);
  const query = `{ transports(first: 100) { nodes {
    id eta stops { name eta } positions(last: 5) { lat lon recordedAt }
  } } }`;
  const nodes = Array.from({ length: 100 }, (_, at) => 1000 - at).map((n) => ({
    id: idOf(n),
    eta: timeOf(n),
    stops: stopsOf(n),
    positions: [16, 17, 18, 19, 20].map((i) => ({ lat: i, lon: n % 180, recordedAt: timeOf(i) })),
  }));
  return latencyOf(lab, gateway.url, query, { transports: { nodes } });
};

const nested = (without?: SampleOptions['without']) => async (lab: Lab) => {
  const sample = await prepareSample(lab, { without, route: (url) => delayed(lab, url) });
  const { db, url } = await sample.startService('transports');
  await db.query(TRANSPORTS);
  const query = `{ transport(id: "${idOf(7)}") { reference stops { name eta } } }`;
  return latencyOf(lab, url, query, { transport: { reference: '7', stops: stopsOf(7) } });
};

/** The same database, behind a proxy that holds each request. */
async function delayed(lab: Lab, databaseUrl: string) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432), noDelay: true };
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect(target).on('error', () => client.destroy());
    client.on('data', (data) => setTimeout(() => server.write(data), ADDED_MS));
    client.on('error', () => undefined).on('close', () => server.destroy());
    server.pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  lab.defer(() => proxy.close());
  url.host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return url.href;
}

export const graphql: Row[] = [
  {
    name: 'graphql',
    unit: 'ms',
    target: 5,
    waybill: { name: 'waybill', run: list() },
    baseline: [{ name: 'without loaders', peer: true, run: list(['loaders', 'lookahead']) }],
  },
  {
    name: 'lookahead',
    unit: 'ms',
    target: 1.5,
    waybill: { name: 'waybill', run: nested() },
    baseline: [{ name: 'without lookahead', peer: true, run: nested(['lookahead']) }],
  },
];
