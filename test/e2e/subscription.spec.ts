import { randomUUID } from 'node:crypto';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect } from '../graphql/fixtures/client.js';
import { graphqlAt, hour, planTransport, pointAt, REPORT } from '../sample/freight.js';
import { sharedStack, type TestStack } from '@app/cli/testing';

const WATCH = `subscription ($id: ID!) { transportUpdated(id: $id) { status eta positionCount stops { arrivedAt } } }`;

let stack: TestStack;
beforeAll(async () => {
  stack = await sharedStack();
});

/** The gateway takes instances in turn, so of two subscribers each is attached to a different one. */
async function watchNewTransport() {
  const truck = randomUUID();
  const id = await planTransport(graphqlAt(stack.graphqlUrl), truck);
  const client = connect(stack.gatewayUrl);
  const streams = [client.subscribe(WATCH, { id }), client.subscribe(WATCH, { id })];
  const shows = (fields: object) =>
    expect
      .poll(() => streams.map(({ events }) => events.at(-1)))
      .toMatchObject(streams.map(() => ({ data: { transportUpdated: fields } })));
  await shows({ status: 'PLANNED', eta: null, positionCount: 0 });
  return { truck, id, shows };
}

const cancelAt = (url: string, id: string) =>
  graphqlAt(`${url}/graphql`)(`mutation { cancelTransport(id: "${id}") { id } }`);

test('transportUpdated follows a transport, with fresh fields from all three services', async () => {
  const { truck, shows } = await watchNewTransport();
  const report = (...input: object[]) => graphqlAt(stack.graphqlUrl)(REPORT, { input });

  await report(pointAt(truck, 1, 8));
  await shows({
    status: 'IN_TRANSIT',
    positionCount: 1,
    eta: expect.any(String),
    stops: [{ arrivedAt: hour(8) }, {}, {}],
  });
  await report(pointAt(truck, 2, 10), pointAt(truck, 3, 12));
  await shows({ status: 'COMPLETED', positionCount: 3, eta: null });
});

test('a change arrives whichever instance commits it', async () => {
  const instances = stack.serviceUrls.transports!;
  expect(instances).toHaveLength(2);
  for (const url of instances) {
    const { id, shows } = await watchNewTransport();
    await cancelAt(url, id);
    await shows({ status: 'CANCELLED' });
  }
});

test('subscriptions outlive the instance they are attached to', async () => {
  const { id, shows } = await watchNewTransport();

  onTestFinished(() => stack.startApp('transports', 1));
  await stack.stopApp('transports', 1);
  expect((await cancelAt(stack.gatewayUrl, id)).errors).toBeUndefined();
  await shows({ status: 'CANCELLED' });
});
