// The three services behind a gateway, all in this process, so that their SQL can be watched.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Gps, NoShows, Overdue, Positions, Progress, Transports } from '@app/contracts';
import { createTestApp, type TestApp } from '@app/platform/testing';
import type { INestApplication } from '@nestjs/common';
import { buildClientSchema, getIntrospectionQuery, parse, print, printSchema } from 'graphql';
import { auditServer } from 'graphql-http';
import { createClient } from 'graphql-ws';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { AppModule as GatewayModule } from '../../libs/gateway/src/app.module.js';
import { createApp } from '../../libs/platform/src/app/create-app.js';
import { undescribed } from '../../libs/cli/src/schema/descriptions.js';
import { connect } from '../graphql/fixtures/client.js';
import {
  graphqlAt,
  hour,
  PLAN,
  planFor,
  planTransport,
  pointAt,
  REPORT,
  TRANSPORT,
} from './freight.js';
import { busy, REFUSALS } from './refusals.js';

let transports: TestApp, telemetry: TestApp, eta: TestApp;
let gateway: INestApplication;
let url: string;
let graphql: ReturnType<typeof graphqlAt>;

async function start(service: string) {
  const { AppModule } = await import(`../../apps/${service}/src/app.module.ts`);
  return createTestApp(AppModule);
}

beforeAll(async () => {
  transports = await start('transports');
  telemetry = await start('telemetry');
  eta = await start('eta');
  gateway = await createApp(GatewayModule, {
    PORT: '0',
    AUTH_MODE: 'open',
    LOG_LEVEL: 'error',
    TRANSPORTS_URL: transports.url,
    TELEMETRY_URL: telemetry.url,
    ETA_URL: eta.url,
  });
  await gateway.listen(0, '127.0.0.1');
  url = `${await gateway.getUrl()}/graphql`;
  graphql = graphqlAt(url);
});

afterAll(async () => {
  await gateway.close();
  await Promise.all([transports, telemetry, eta].map((app) => app.close()));
});

const passedOn = new Map();

/** Runs every job and hands each published message to its consumers, until none is left. */
async function settle({ down }: { down?: TestApp } = {}) {
  const routes = [
    [Transports, transports, [telemetry, eta]],
    [Gps, telemetry, [telemetry]],
    [Positions, telemetry, [eta]],
    [Progress, eta, [transports]],
    [Overdue, transports, [telemetry]],
    [NoShows, telemetry, [transports]],
  ] as const;
  for (let busy = true; busy;) {
    busy = false;
    for (const [topic, from, consumers] of routes.filter(([, from]) => from !== down)) {
      await from.drain();
      const all = from.published<unknown>(topic);
      for (const message of all.slice(passedOn.get(topic))) {
        for (const consumer of consumers) await consumer.deliver<unknown>(topic, message);
        busy = true;
      }
      passedOn.set(topic, all.length);
    }
  }
}

const read = async (id: string) =>
  (await graphql(`{ transport(id: "${id}") { status positionCount } }`)).data.transport;

async function report(...input: object[]) {
  await graphql(REPORT, { input });
  await settle();
}

/** The statements that the services start from now on. */
function watchSql() {
  const spies = [transports, telemetry, eta].map((app) =>
    vi.spyOn(app.get(DataSource).logger, 'logQuery'),
  );
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  return () => spies.flatMap((spy) => spy.mock.calls.map(([sql]) => sql));
}

// These come first, since moving the clock runs the timers of every transport.
it('tells a subscriber of each ETA, arrival, departure, silence and status', async () => {
  const vehicle = randomUUID();
  const id = await planTransport(graphql, vehicle);
  const client = createClient({ url: url.replace('http', 'ws'), webSocketImpl: WebSocket });
  onTestFinished(() => client.dispose());
  let latest: unknown;
  client.subscribe(
    { query: `subscription { transportUpdated(id: "${id}") { silent ${TRANSPORT} } }` },
    {
      next: ({ data }) => (latest = data?.transportUpdated),
      error: (error) => (latest = error),
      complete() {},
    },
  );
  const hears = (fields: object) => expect.poll(() => latest).toMatchObject(fields);

  await hears({ status: 'PLANNED', eta: null });
  await report(pointAt(vehicle, 0, 7));
  await hears({ status: 'PLANNED', eta: '2026-03-01T13:11:43.000Z', lastPosition: { lat: 0 } });
  await report(pointAt(vehicle, 1, 8));
  await hears({ status: 'IN_TRANSIT', stops: [{ arrivedAt: hour(8), departedAt: null }, {}, {}] });
  await report(pointAt(vehicle, 1.5, 9));
  await hears({ positionCount: 3, stops: [{ departedAt: hour(9) }, {}, {}] });
  for (const silent of [true, false, true]) {
    await (silent ? eta.advance('2d').then(settle) : report(pointAt(vehicle, 1.6, 10)));
    await hears({ status: 'IN_TRANSIT', silent });
  }
  await graphql(`mutation { cancelTransport(id: "${id}") { id } }`);
  // `eta` has not heard of it yet.
  await hears({
    status: 'CANCELLED',
    silent: false,
    eta: null,
    stops: [{}, { eta: null }, { eta: null }],
  });
});

it('cancels a transport that never started, and not one whose start `eta` has yet to report', async () => {
  const [driving, parked] = [randomUUID(), randomUUID()];
  const ids = [await planTransport(graphql, driving), await planTransport(graphql, parked)];
  await settle();
  await graphql(REPORT, { input: [pointAt(driving, 1, 8), pointAt(parked, 0, 8)] });
  const statuses = () => Promise.all(ids.map(async (id) => (await read(id)).status));

  await transports.advance('3d');
  await settle({ down: eta });
  expect(await statuses()).toEqual(['PLANNED', 'CANCELLED']);

  await settle();
  expect(await statuses()).toEqual(['IN_TRANSIT', 'CANCELLED']);
});

it("gives a point after the last arrival to the vehicle's next transport", async () => {
  const vehicle = randomUUID();
  const first = await planTransport(graphql, vehicle);
  await report(
    ...[1, 2, 3].map((lat) => pointAt(vehicle, lat, 6 + 2 * lat)),
    pointAt(vehicle, 3, 16),
  );
  expect(await read(first)).toMatchObject({ status: 'COMPLETED', positionCount: 3 });

  const stops = [3, 4].map((lat) => ({ name: 'Stop', lat, lon: 0, plannedAt: hour(13 + lat) }));
  const { data } = await graphql(PLAN, { input: { ...planFor(vehicle), stops } });
  await settle();
  expect(await read(data.planTransport.id)).toMatchObject({
    status: 'IN_TRANSIT',
    positionCount: 1,
  });
});

it('costs as many statements for 100 transports as for 1', async () => {
  const vehicles = Array.from({ length: 100 }, () => randomUUID());
  await Promise.all(vehicles.map((vehicle) => planTransport(graphql, vehicle)));
  await report(
    ...vehicles.flatMap((vehicle) => [pointAt(vehicle, 1, 8), pointAt(vehicle, 1.5, 9)]),
  );

  const statements = watchSql();
  const costOf = async (first: number) => {
    const before = statements().length;
    const { data } = await graphql(`{ transports(first: ${first}) { nodes { ${TRANSPORT} } } }`);
    const whole = { status: 'IN_TRANSIT', positionCount: 2, eta: expect.any(String) };
    expect(data.transports.nodes).toMatchObject(Array(first).fill(whole));
    return statements().length - before;
  };
  expect([await costOf(1), await costOf(100)]).toEqual([6, 6]);
});

it.each([
  ['stops { name }', ['stop', 'transport']],
  ['stops { name eta }', ['stop', 'transport', 'visit']],
])('reads the levels of transport { %s } side by side, and no others', async (fields, tables) => {
  const id = await planTransport(graphql, randomUUID());
  const statements = watchSql();
  const started = () =>
    statements()
      .flatMap((sql) => /FROM "(\w+)"/.exec(sql)?.[1] ?? [])
      .sort();

  let answer: ReturnType<typeof graphql> | undefined;
  await transports.get(DataSource).transaction(async (tx) => {
    // No statement can finish, so none of them waited for another.
    await tx.query('LOCK TABLE transport, stop, visit');
    answer = graphql(`{ transport(id: "${id}") { ${fields} } }`);
    await expect.poll(started).toEqual(tables);
  });
  expect((await answer)?.data.transport.stops).toHaveLength(3);
  expect(started()).toEqual(tables);
});

it('describes every type, field, argument and value of its API', async () => {
  const schema = buildClientSchema((await graphql(getIntrospectionQuery())).data);
  expect(undescribed([printSchema(schema)])).toEqual([]);
  expect(schema.getQueryType()?.description).toBeTruthy();
});

it('finds a transport by its reference', async () => {
  const input = { ...planFor(randomUUID()), reference: 'ORDER-1' };
  const { id } = (await graphql(PLAN, { input })).data.planTransport;
  const find = (reference: string) => `transportByReference(reference: "${reference}") { id eta }`;
  expect(await graphql(`{ found: ${find('ORDER-1')} missing: ${find('ORDER-2')} }`)).toEqual({
    data: { found: { id, eta: null }, missing: null },
  });
});

describe('a refusal names its cause, over HTTP and the socket alike', () => {
  beforeAll(() => graphql(PLAN, { input: busy }));

  it.each(REFUSALS)('%s', async (cause, query, variables) => {
    const { errors } = await graphql(query, variables);
    expect(errors).toMatchObject([{ message: expect.stringMatching(cause) }]);
    const stream = connect(new URL(url).origin).subscribe(query, variables);
    await expect.poll(() => stream.failure ?? stream.events[0]?.errors).toEqual(errors);
  });

  it('for a subscription too', async () => {
    const { events } = connect(new URL(url).origin).subscribe(
      'subscription { transportUpdated(id: "ORDER-1") { id } }',
    );
    const message = expect.stringMatching(/^id: .*transportByReference/);
    await expect
      .poll(() => events)
      .toMatchObject([{ errors: [{ message, extensions: { code: 'BAD_USER_INPUT' } }] }]);
  });
});

it("runs the playground's examples twice, and they tell their story", async () => {
  const operations = ['transports', 'telemetry', 'eta']
    .flatMap((app) => parse(readFileSync(`apps/${app}/examples.graphql`, 'utf8')).definitions)
    .map((operation) => print(operation))
    .filter((text) => !text.startsWith('subscription'));
  let last;
  for (const operation of [...operations, ...operations]) {
    last = await graphql(operation);
    expect(last.errors, operation).toBeUndefined();
    await settle();
  }
  expect(last?.data.transport).toMatchObject({ status: 'IN_TRANSIT', eta: expect.any(String) });
});

describe('GraphQL over HTTP', () => {
  test("every MUST and SHOULD of graphql-http's audit holds", async () => {
    const results = await auditServer({ url });
    const binding = results.filter(({ name }) => /^(MUST|SHOULD)/.test(name));
    expect(binding.length).toBeGreaterThan(30);
    expect(binding.filter(({ status }) => status !== 'ok').map(({ name }) => name)).toEqual([]);
  });

  test.each([
    ['*/*', 400, 'application/json'],
    ['application/json, text/plain, */*', 400, 'application/json'],
    ['application/json', 200, 'application/json'],
    [
      'application/graphql-response+json; charset=utf-8, application/json',
      400,
      'application/graphql-response+json',
    ],
  ])('a client that accepts %s is refused with %i, as %s', async (accept, status, type) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept },
      body: '{"query":"{ nothing }"}',
    });
    expect(response.status).toBe(status);
    expect(response.headers.get('content-type')).toBe(`${type}; charset=utf-8`);
  });
});
