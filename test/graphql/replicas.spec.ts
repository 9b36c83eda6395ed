import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Replicas } from '../../apps/gateway/src/services/replicas.js';
import { startGateway } from './fixtures/apps.js';
import { post } from './fixtures/client.js';

type Behaviour = 'answers' | 'hangs up' | 'never answers' | 'is not listening';

/** A replica that passes its probes, until told otherwise, whatever it does with requests. */
async function startReplica(behaviour: Behaviour) {
  const replica = { url: '', ready: true, received: [] as IncomingHttpHeaders[] };
  const server = createServer((request, response) => {
    if (request.url !== '/graphql')
      return void response.writeHead(replica.ready ? 200 : 503).end('{}');
    replica.received.push(request.headers);
    if (behaviour === 'answers') response.end('{ "data": { "read": 1, "write": 1 } }');
    if (behaviour === 'hangs up') request.socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  replica.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => server.close().closeAllConnections();
  if (behaviour === 'is not listening') close();
  else onTestFinished(close);
  return replica;
}

async function gatewayOver(behaviours: Behaviour[], env = {}) {
  const replicas = await Promise.all(behaviours.map(startReplica));
  const gateway = await startGateway(
    {
      'services.json': '{ "order-desk": { "port": 1 } }',
      'apps/order-desk/schema.graphql': 'type Query { read: Int } type Mutation { write: Int }',
    },
    { ORDER_DESK_URL: replicas.map(({ url }) => url).join(), ...env },
  );
  onTestFinished(gateway.close);
  return { ...gateway, replicas, counts: () => replicas.map(({ received }) => received.length) };
}

test('requests go in turn to the replicas that are ready, and again to one that is back', async () => {
  const { app, url, replicas, counts } = await gatewayOver(['answers', 'answers', 'answers']);
  async function probeAndRead(requests: number) {
    await app.get(Replicas).probe();
    for (let sent = 0; sent < requests; sent++) await post(url, '{ read }');
  }
  replicas[0]!.ready = false;
  await probeAndRead(4);
  expect(counts()).toEqual([0, 2, 2]);
  replicas[0]!.ready = true;
  await probeAndRead(3);
  expect(counts()).toEqual([1, 3, 3]);
});

test('a replica that seemed down is still tried when no other is left', async () => {
  const { app, url, replicas } = await gatewayOver(['answers']);
  replicas[0]!.ready = false;
  await app.get(Replicas).probe();
  expect((await post(url, '{ read }')).data).toEqual({ read: 1 });
});

test('a query is repeated on the next replica', async () => {
  const { url, counts } = await gatewayOver(['is not listening', 'hangs up', 'answers']);
  expect(await post(url, '{ read }')).toEqual({ status: 200, data: { read: 1 } });
  expect(counts()).toEqual([0, 1, 1]);
});

test('a mutation that could not be sent goes to the next replica', async () => {
  const { url } = await gatewayOver(['is not listening', 'answers']);
  expect(await post(url, 'mutation { write }')).toEqual({ status: 200, data: { write: 1 } });
});

test.each([
  ['hangs up', 'SERVICE_UNAVAILABLE'],
  ['never answers', 'SERVICE_TIMEOUT'],
] as const)('a mutation is never repeated after a replica %s', async (behaviour, code) => {
  const { url, counts } = await gatewayOver([behaviour, 'answers'], { SERVICE_TIMEOUT: '1s' });
  expect((await post(url, 'mutation { write }')).errors).toMatchObject([
    { extensions: { code, outcomeUnknown: true } },
  ]);
  expect(counts()).toEqual([1, 0]);
});

test("a request to a service continues the client's trace", async () => {
  const collector = await startReplica('answers');
  const { url, replicas } = await gatewayOver(['answers'], {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
  });
  const trace = '0af7651916cd43dd8448eb211c80319c';
  await post(url, '{ read }', {}, { traceparent: `00-${trace}-b7ad6b7169203331-01` });
  expect(replicas[0]!.received[0]!.traceparent).toMatch(
    new RegExp(`^00-${trace}-(?!b7ad6b7169203331)`),
  );
});
