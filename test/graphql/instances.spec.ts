import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { expect, onTestFinished, test } from 'vitest';
import { Instances } from '../../libs/gateway/src/services/instances.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { startBalancer } from '../support/balancer.js';
import { useResolver } from '../support/resolver.js';
import { startGateway } from './fixtures/apps.js';
import { post } from './fixtures/client.js';

/** What a proxy in front of a service says when it has lost the service. */
const PROXY_ERRORS = {
  'is a proxy that fails in HTML': ['text/html', '<h1>502 Bad Gateway</h1>'],
  'is a proxy that fails in JSON': ['application/json', '{ "message": "No upstream" }'],
};

const ANSWER = '{ "data": { "read": 1, "write": 1, "writeOnce": 1 } }';
const NOT_IDEMPOTENT =
  '{ "errors": [{ "message": "No", "extensions": { "code": "BAD_REQUEST", "reason": "idempotentQuery" } }] }';

type Behaviour =
  | 'answers'
  | 'would ignore the key'
  | 'hangs up'
  | 'never answers'
  | 'is not listening'
  | keyof typeof PROXY_ERRORS;

/** An instance that passes its probes, until told otherwise, whatever it does with requests. */
async function startInstance(behaviour: Behaviour) {
  const instance = { url: '', port: 0, ready: true, received: [] as IncomingHttpHeaders[] };
  const server = createServer((request, response) => {
    if (request.url === '/health/ready')
      return void response
        .writeHead(instance.ready ? 200 : 503, { 'waybill-instance': instance.url })
        .end('{}');
    instance.received.push(request.headers);
    if (behaviour === 'answers') response.end(ANSWER);
    if (behaviour === 'would ignore the key') {
      void text(request).then((body) =>
        JSON.parse(body).query ? response.end(ANSWER) : response.end(NOT_IDEMPOTENT),
      );
    }
    if (behaviour === 'hangs up') request.socket.destroy();
    const [type, body] = PROXY_ERRORS[behaviour] ?? [];
    if (body) response.writeHead(502, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  instance.port = (server.address() as AddressInfo).port;
  instance.url = `http://127.0.0.1:${instance.port}`;
  const close = () => server.close().closeAllConnections();
  if (behaviour === 'is not listening') close();
  else onTestFinished(close);
  return instance;
}

type Instance = Awaited<ReturnType<typeof startInstance>>;

const listed = (instances: Instance[]) => instances.map(({ url }) => url).join();

async function balanced(instances: Instance[]) {
  const balancer = await startBalancer(instances.map(({ port }) => port));
  onTestFinished(balancer.close);
  return balancer.url;
}

async function gatewayOver(
  behaviours: Behaviour[],
  env = {},
  address: (instances: Instance[]) => string | Promise<string> = listed,
) {
  const instances = await Promise.all(behaviours.map(startInstance));
  const gateway = await startGateway(
    {
      'services.json': '{ "order-desk": { "port": 1 } }',
      'apps/order-desk/schema.graphql': `
        directive @idempotent on FIELD_DEFINITION
        type Query { read: Int }
        type Mutation { write: Int, writeOnce: Int @idempotent }`,
    },
    { ORDER_DESK_URL: await address(instances), ...env },
  );
  onTestFinished(gateway.close);
  return { ...gateway, instances, counts: () => instances.map(({ received }) => received.length) };
}

test('requests go in turn to the instances that are ready, and again to one that is back', async () => {
  const { app, url, instances, counts } = await gatewayOver(['answers', 'answers', 'answers']);
  async function probeAndRead(requests: number) {
    await app.get(Instances).probe();
    for (let sent = 0; sent < requests; sent++) await post(url, '{ read }');
  }
  instances[0]!.ready = false;
  await probeAndRead(4);
  expect(counts()).toEqual([0, 2, 2]);
  instances[0]!.ready = true;
  await probeAndRead(3);
  expect(counts()).toEqual([1, 3, 3]);
});

test('an instance that seemed down is still tried when no other is left', async () => {
  const { app, url, instances } = await gatewayOver(['answers']);
  instances[0]!.ready = false;
  await app.get(Instances).probe();
  expect((await post(url, '{ read }')).data).toEqual({ read: 1 });
});

test('a query is repeated on the next instance', async () => {
  const { url, counts } = await gatewayOver(['is not listening', 'hangs up', 'answers']);
  expect(await post(url, '{ read }')).toEqual({ status: 200, data: { read: 1 } });
  expect(counts()).toEqual([0, 1, 1]);
});

const KEY = { 'idempotency-key': 'one' };

test.each<[string, object, Behaviour[], boolean, number[]]>([
  ['writeOnce', KEY, ['hangs up', 'answers'], true, [1, 1]],
  ['writeOnce', {}, ['hangs up', 'answers'], false, [1, 0]],
  ['write', KEY, ['hangs up', 'answers'], false, [1, 0]],
  ['writeOnce', KEY, ['hangs up', 'hangs up'], false, [1, 1]],
  // It refuses the form that may be repeated, and gets the plain one only if no other may have acted.
  ['writeOnce', KEY, ['would ignore the key'], true, [2]],
  ['writeOnce', KEY, ['hangs up', 'would ignore the key'], false, [1, 1]],
])('%s with %j over %j is answered: %s', async (field, headers, behaviours, isAnswered, sent) => {
  const { url, counts } = await gatewayOver(behaviours);
  expect(await post(url, `mutation { ${field} }`, {}, headers)).toMatchObject(
    isAnswered ? { data: { [field]: 1 } } : { errors: [{ extensions: { outcomeUnknown: true } }] },
  );
  expect(counts()).toEqual(sent);
});

test.each(['is a proxy that fails in HTML', 'is a proxy that fails in JSON'] as const)(
  'a query and the console are told that the service is lost when its instance %s',
  async (behaviour) => {
    const { url } = await gatewayOver([behaviour]);
    expect((await post(url, '{ read }')).errors).toMatchObject([
      { message: 'The order-desk service is unavailable' },
    ]);
    // The console would take anything but JSON for a failure of the gateway.
    const status = await fetch(new URL('/console/api/order-desk/status', url));
    expect([status.status, await status.json()]).toMatchObject([
      502,
      { message: expect.any(String) },
    ]);
  },
);

test("the console's status comes from another instance when the first is silent", async () => {
  const { url, counts } = await gatewayOver(['never answers', 'answers']);
  expect((await fetch(new URL('/console/api/order-desk/status', url))).status).toBe(200);
  expect(counts()).toEqual([1, 1]);
});

test('a mutation that could not be sent goes to the next instance', async () => {
  const { url } = await gatewayOver(['is not listening', 'answers']);
  expect(await post(url, 'mutation { write }')).toEqual({ status: 200, data: { write: 1 } });
});

test.each([
  ['hangs up', 'SERVICE_UNAVAILABLE'],
  ['never answers', 'SERVICE_TIMEOUT'],
  ['is a proxy that fails in HTML', 'SERVICE_UNAVAILABLE'],
  ['is a proxy that fails in JSON', 'SERVICE_UNAVAILABLE'],
] as const)('a mutation is never repeated when its instance %s', async (behaviour, code) => {
  const { url, counts } = await gatewayOver([behaviour, 'answers'], { SERVICE_TIMEOUT: '1s' });
  expect((await post(url, 'mutation { write }')).errors).toMatchObject([
    { extensions: { code, outcomeUnknown: true } },
  ]);
  expect(counts()).toEqual([1, 0]);
});

test('one busy client reaches every instance behind a balancer that works by connection', async () => {
  const { url, counts } = await gatewayOver(['answers', 'answers'], {}, balanced);
  const read = () => post(url, '{ read }').then(counts);
  await expect.poll(read, { interval: 1 }).not.toContain(0);
});

test('behind one address, a query is repeated on a new connection, and a mutation is not', async () => {
  const behind = await gatewayOver(['is not listening', 'hangs up', 'answers'], {}, balanced);
  for (const _ of behind.instances) await behind.app.get(Instances).probe();
  expect(await post(behind.url, '{ read }')).toEqual({ status: 200, data: { read: 1 } });

  const { url, counts } = await gatewayOver(['hangs up'], {}, balanced);
  expect((await post(url, 'mutation { write }')).errors).toHaveLength(1);
  expect(counts()).toEqual([1]);
});

test('a query reaches no instance twice, though a balancer leads to them all again', async () => {
  const both = async (pods: Instance[]) => `${listed(pods)},${await balanced(pods)}`;
  const { app, url, counts } = await gatewayOver(['hangs up', 'hangs up'], {}, both);
  await app.get(Instances).probe();
  expect((await post(url, '{ read }')).errors).toHaveLength(1);
  expect(counts()).toEqual([1, 1]);
});

test("a name stands for its addresses, which outlast the name server's outage but not the name", async () => {
  const names = useResolver({ 'desk.test': ['127.0.0.1'] });
  const byName = ([first]: Instance[]) => `http://desk.test:${first!.port}`;
  const { app, url, instances } = await gatewayOver(['answers'], {}, byName);
  async function readWhenDnsSays(answer: (typeof names)[string]) {
    names['desk.test'] = answer;
    await app.get(Instances).probe();
    return (await post(url, '{ read }')).data;
  }
  expect(await readWhenDnsSays('EAI_AGAIN')).toEqual({ read: 1 });
  expect(instances[0]!.received[0]!.host).toBe(`desk.test:${instances[0]!.port}`);
  expect(await readWhenDnsSays('ENOTFOUND')).toEqual({ read: null });
  expect(await readWhenDnsSays(['127.0.0.1'])).toEqual({ read: 1 });
});

test('a connection is kept for over a minute, but none holds up the closing', async () => {
  const { url, close, counts } = await gatewayOver(['never answers'], { SERVICE_TIMEOUT: '1s' });
  expect((await fetch(`${url}/health/live`)).headers.get('keep-alive')).toBe('timeout=65');

  const answer = fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{ "query": "{ read }" }',
  });
  const unused = connect(Number(new URL(url).port), '127.0.0.1').resume();
  await expect.poll(counts).toEqual([1]);
  const closed = close();
  expect((await answer).headers.get('connection')).toBe('close');
  await expect.poll(() => unused.closed, { timeout: 30_000 }).toBe(true);
  await closed;
});

test("METRICS_PORT takes the metrics off the public port, and Node's have their usual names", async () => {
  const METRICS_PORT = String(await freePort());
  const { url } = await gatewayOver(['answers'], { METRICS_PORT });
  expect((await fetch(`${url}/metrics`)).status).toBe(404);

  const lines = (await (await fetch(`http://127.0.0.1:${METRICS_PORT}/metrics`)).text()).split(
    '\n',
  );
  expect(lines).toContain('# TYPE process_cpu_seconds_total counter');
  expect(lines).toContainEqual(expect.stringMatching(/^nodejs_version_info{.*service="gateway"/));
  expect(lines.filter((line) => /^waybill_(process|nodejs)_/.test(line))).toEqual([]);
  await expect(gatewayOver(['answers'], { METRICS_PORT })).rejects.toThrow(
    'Cannot listen on METRICS_PORT',
  );
});

test("under an SDK that the app has started, a request to a service continues the client's trace", async () => {
  const spans = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).register();
  const { url, instances } = await gatewayOver(['answers']);
  const trace = '0af7651916cd43dd8448eb211c80319c';
  const tracestate = 'vendor=7';
  await post(url, '{ read }', {}, { traceparent: `00-${trace}-b7ad6b7169203331-01`, tracestate });

  await expect.poll(() => spans.getFinishedSpans()).toMatchObject([{ name: 'POST /graphql' }]);
  const { spanId } = spans.getFinishedSpans()[0]!.spanContext();
  expect(instances[0]!.received).toMatchObject([
    { traceparent: `00-${trace}-${spanId}-01`, tracestate },
  ]);
});
