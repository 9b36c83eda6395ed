// The three services behind a gateway, all in this process, so that their SQL can be watched.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Gps, Positions, Progress, Transports } from '@app/contracts';
import { createTestApp, type TestApp } from '@app/platform/testing';
import type { INestApplication } from '@nestjs/common';
import { TypeMetadataStorage } from '@nestjs/graphql';
import { parse, print } from 'graphql';
import { createClient } from 'graphql-ws';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { AppModule as GatewayModule } from '../../apps/gateway/src/app.module.js';
import { createApp } from '../../libs/platform/src/app/create-app.js';
import { graphqlAt, hour, planTransport, pointAt, REPORT, TRANSPORT } from './freight.js';

let transports: TestApp, telemetry: TestApp, eta: TestApp;
let gateway: INestApplication;
let url: string;
let graphql: ReturnType<typeof graphqlAt>;

/** Nest keeps GraphQL types in a global, and each service has a `Transport` of its own. */
async function start(service: string) {
  const { AppModule } = await import(`../../apps/${service}/src/app.module.ts`);
  return createTestApp(AppModule).finally(() => TypeMetadataStorage.clear());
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
async function settle() {
  const routes = [
    [Transports, transports, [telemetry, eta]],
    [Gps, telemetry, [telemetry]],
    [Positions, telemetry, [eta]],
    [Progress, eta, [transports]],
  ] as const;
  for (let busy = true; busy;) {
    busy = false;
    for (const [topic, from, consumers] of routes) {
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

it('tells a subscriber of each ETA, arrival, departure and status', async () => {
  const vehicle = randomUUID();
  const id = await planTransport(graphql, vehicle);
  const client = createClient({ url: url.replace('http', 'ws'), webSocketImpl: WebSocket });
  onTestFinished(() => client.dispose());
  let latest: unknown;
  client.subscribe(
    { query: `subscription { transportUpdated(id: "${id}") { ${TRANSPORT} } }` },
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
  await graphql(`mutation { cancelTransport(id: "${id}") { id } }`);
  await hears({ status: 'CANCELLED' });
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
