import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { beforeAll, expect, it } from 'vitest';
import { sendRaw } from '../../libs/platform/src/kafka/client/send-raw.js';
import {
  graphqlAt,
  hour,
  PLAN,
  planFor,
  planTransport,
  pointAt,
  REPORT,
  TRANSPORT,
} from '../sample/freight.js';
import { sharedStack, type TestStack } from '@app/cli/testing';

let stack: TestStack;
let graphql: ReturnType<typeof graphqlAt>;
beforeAll(async () => {
  stack = await sharedStack();
  graphql = graphqlAt(stack.graphqlUrl);
});

/** As a device sends them: plain values with no headers. */
const sendGps = (key: string, ...values: (object | string)[]) =>
  sendRaw(
    stack.env,
    'gps',
    values.map((value) => ({
      key,
      value: typeof value === 'string' ? value : JSON.stringify(value),
    })),
  );

const becomes = (id: string, fields: object) =>
  expect
    .poll(
      async () => (await graphql(`{ transport(id: "${id}") { ${TRANSPORT} } }`)).data.transport,
      { interval: 100 },
    )
    .toMatchObject(fields);

async function deadLetters(group: string) {
  const client = new pg.Client(stack.databaseUrls.telemetry);
  await client.connect();
  const sql = `SELECT convert_from(payload, 'UTF8') AS payload, error FROM waybill.dead_job WHERE group_key = $1 ORDER BY payload`;
  return (await client.query(sql, [group]).finally(() => client.end())).rows;
}

it('follows a transport from its plan to its last stop', async () => {
  const truck = randomUUID();
  const id = await planTransport(graphql, truck);
  await becomes(id, { status: 'PLANNED', eta: null, lastPosition: null, positionCount: 0 });

  await sendGps(truck, pointAt(truck, 1, 8));
  const eta = '2026-03-01T12:07:48.000Z';
  await becomes(id, { status: 'IN_TRANSIT', eta, stops: [{ arrivedAt: hour(8) }, {}, { eta }] });

  // A repeated point and a late one come along.
  await sendGps(
    truck,
    pointAt(truck, 2, 10),
    pointAt(truck, 2, 10),
    pointAt(truck, 3, 9),
    pointAt(truck, 3, 12),
  );
  await becomes(id, {
    status: 'COMPLETED',
    eta: null,
    stops: [
      { arrivedAt: hour(8), departedAt: hour(10), eta: null },
      { arrivedAt: hour(10), departedAt: hour(12), eta: null },
      { arrivedAt: hour(12), departedAt: null, eta: null },
    ],
    positions: [8, 9, 10, 12].map((at) => ({ recordedAt: hour(at) })),
    lastPosition: { recordedAt: hour(12) },
    positionCount: 4,
  });
});

it('completes transports whose plans and points are sent at the same moment', async () => {
  await Promise.all(
    Array.from({ length: 20 }, async () => {
      const truck = randomUUID();
      const input = [1, 2, 3].map((lat) => pointAt(truck, lat, 8 + lat));
      const [, id] = await Promise.all([graphql(REPORT, { input }), planTransport(graphql, truck)]);
      await becomes(id, { status: 'COMPLETED', positionCount: 3 });
    }),
  );
});

it('answers an invalid mutation with an error that names the field', async () => {
  const input = planFor(randomUUID());
  input.stops[1]!.lat = 91;
  expect((await graphql(PLAN, { input })).errors).toMatchObject([
    {
      message: expect.stringContaining('input.stops[1].lat'),
      extensions: { code: 'BAD_USER_INPUT' },
    },
  ]);
});

it('dead-letters invalid messages whole, with the cause, and runs the next', async () => {
  const truck = randomUUID();
  const id = await planTransport(graphql, truck);
  const outOfRange = JSON.stringify(pointAt(truck, 91, 7));
  await sendGps(truck, 'not json', outOfRange, pointAt(truck, 1, 8));

  await becomes(id, { status: 'IN_TRANSIT', positionCount: 1 });
  expect(await deadLetters(truck)).toEqual([
    { payload: 'not json', error: expect.stringContaining('JSON') },
    { payload: outOfRange, error: expect.stringContaining('lat: Too big') },
  ]);
});

it('takes mutations while Kafka is down, and sends their messages later, in order', async () => {
  const truck = randomUUID();
  let id: string;
  await stack.stopKafka();
  try {
    id = await planTransport(graphql, truck);
    for (const lat of [1, 2, 3]) {
      const input = [pointAt(truck, lat, 8 + lat)];
      expect(await graphql(REPORT, { input })).toEqual({ data: { reportPositions: 1 } });
    }
    await becomes(id, { status: 'PLANNED', positionCount: 0 });
  } finally {
    await stack.startKafka();
  }
  // In any other order a point would be late, and its stop never reached.
  await becomes(id, {
    status: 'COMPLETED',
    stops: [9, 10, 11].map((at) => ({ arrivedAt: hour(at) })),
  });
});
