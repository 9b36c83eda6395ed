// The gateway forwards the paths that a service lists, unchanged, and no others.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type RequestListener } from 'node:http';
import { gzipSync } from 'node:zlib';
import getPort from 'get-port';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { Prefixes } from '../../libs/gateway/src/rest/prefixes.js';
import { type App, startGateway } from '../graphql/fixtures/apps.js';

let gateway: App;
let handle: RequestListener;
let seen: IncomingMessage[];
const service = createServer((incoming, response) => {
  if (incoming.url === '/health/ready') return void response.end();
  seen.push(incoming);
  handle(incoming, response);
});

beforeAll(async () => {
  await once(service.listen(0, '127.0.0.1'), 'listening');
  const [{ port }, closed] = [service.address() as any, await getPort({ host: '127.0.0.1' })];
  const services = {
    shop: { port, paths: ['/shop/'] },
    stock: { port: closed, paths: ['/shop/stock'] },
  };
  gateway = await startGateway(
    {
      'services.json': `\uFEFF${JSON.stringify(services)}`,
      'apps/shop/examples.graphql': '\uFEFF# None yet\r\n',
      'apps/stock/examples.graphql': '{ unfinished',
    },
    { SHOP_URL: `http://127.0.0.1:${closed},http://127.0.0.1:${port}`, SERVICE_TIMEOUT: '2s' },
  );
});
beforeEach(() => {
  seen = [];
  handle = (incoming, response) => incoming.pipe(response);
});
afterAll(() => service.close().closeAllConnections());

/** Node's client sends a path as it is spelled. */
const open = (path: string, method = 'GET', headers = {}) =>
  request(gateway.url, { path, method, headers, agent: false });

async function send(path: string, method = 'GET', headers = {}, body?: Buffer | string) {
  const [answer] = await once(
    open(path, method, headers)
      .on('error', () => {})
      .end(body),
    'response',
  );
  return {
    status: answer.statusCode,
    headers: answer.headers,
    body: Buffer.concat(await answer.toArray()),
  };
}

test('a request and its answer pass unchanged, past an instance that is down', async () => {
  const body = gzipSync(randomBytes(3_000_000));
  const headers = {
    'content-type': 'application/json',
    'content-encoding': 'gzip',
    authorization: 'Basic x',
  };
  const answered = {
    'set-cookie': ['a=1', 'b=2'],
    location: '/shop/caf\xe9',
    'content-encoding': 'gzip',
  };
  handle = (incoming, response) => incoming.pipe(response.writeHead(307, answered));

  const answer = await send(
    '/SHOP/a%2Fb?q=%ff&up=/../',
    'PUT',
    { ...headers, connection: 'x-hop', 'x-hop': '1' },
    body,
  );

  expect(answer).toMatchObject({ status: 307, headers: answered });
  expect(answer.body.equals(body)).toBe(true);
  const host = new URL(gateway.url).host;
  expect(seen[0].url).toBe('/SHOP/a%2Fb?q=%ff&up=/../');
  expect(seen[0].headers).toMatchObject({ ...headers, host, 'x-forwarded-for': '127.0.0.1' });
  expect(seen[0].headers).not.toHaveProperty('x-hop');
});

test('a path keeps the spelling that a URL parser would change', async () => {
  const path = "/shop/./{a}?q='b'";
  await send(path);
  expect(seen[0].url).toBe(path);
});

test.for([
  [undefined, { for: '127.0.0.1', proto: 'http', host: 'api.example' }],
  ['10.0.0.0/8', { for: '127.0.0.1', proto: 'http', host: 'api.example' }],
  [
    '127.0.0.1, 10.0.0.0/8',
    { for: '192.0.2.7, 10.1.1.1, 127.0.0.1', proto: 'https', host: 'shop.example', port: '443' },
  ],
  [
    '0.0.0.0/0',
    {
      for: '192.0.2.1, 192.0.2.7, 10.1.1.1, 127.0.0.1',
      proto: 'https',
      host: 'shop.example',
      port: '443',
    },
  ],
] as const)('with TRUSTED_PROXIES %s, a service is told %j', async ([TRUSTED_PROXIES, told]) => {
  const { port } = service.address() as any;
  const files = { 'services.json': JSON.stringify({ shop: { port, paths: ['/shop'] } }) };
  const { url } = await startGateway(files, { TRUSTED_PROXIES });
  const headers = {
    host: 'api.example',
    connection: 'x-forwarded-for',
    'x-forwarded-for': '192.0.2.1, 192.0.2.7, 10.1.1.1',
    'x-forwarded-proto': 'https',
    'x-forwarded-host': 'shop.example',
    'x-forwarded-port': '443',
  };
  await once(request(`${url}/shop`, { headers, agent: false }).end(), 'response');

  const forwarded = Object.entries(seen[0].headers)
    .filter(([name]) => name.startsWith('x-forwarded-'))
    .map(([name, value]) => [name.replace('x-forwarded-', ''), value]);
  expect(Object.fromEntries(forwarded)).toEqual(told);
});

test.for(['ingress', '10.0.0.0/33'])('TRUSTED_PROXIES cannot be %s', async (TRUSTED_PROXIES) => {
  await expect(startGateway({ 'services.json': '{}' }, { TRUSTED_PROXIES })).rejects.toThrow(
    'TRUSTED_PROXIES',
  );
});

test('bodies are streamed both ways, and the service learns that the caller has left', async () => {
  const outgoing = open('/shop', 'POST').on('error', () => {});
  outgoing.write('one');
  const [answer] = await once(outgoing, 'response');
  expect(String(await once(answer, 'data'))).toBe('one');

  outgoing.destroy();
  await expect.poll(() => seen[0].socket.destroyed).toBe(true);
});

test('an answer that comes before the body is read reaches the caller', async () => {
  handle = (_, response) => response.writeHead(413).end('too long');
  const answer = await send(
    '/shop',
    'POST',
    { connection: 'keep-alive' },
    Buffer.alloc(20_000_000),
  );
  expect([answer.status, String(answer.body)]).toEqual([413, 'too long']);
});

test.for([
  '/ops/overview',
  '/shopping',
  '//shop',
  '/shop/../metrics',
  '/shop/%2e%2E/ops/overview',
  '/shop/..%2fhealth/ready',
  '/shop/%252e%252e/metrics',
  '/shop/..\\metrics',
  '/shop/..;/metrics',
  '/shop/%ff/%2e%2e/../metrics',
  '/shop/..',
])('%s reaches no service', async (path) => {
  expect((await send(path)).status).toBeOneOf([400, 404]);
  expect(seen).toEqual([]);
});

test.for([
  { 'transfer-encoding': 'chunked' },
  { 'content-length': 34, connection: 'content-length' },
])('the body of a GET stays a body, with %j', async (headers) => {
  const body = 'GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n';
  expect(String((await send('/shop', 'GET', headers, body)).body)).toBe(body);
  expect(seen.map(({ url }) => url)).toEqual(['/shop']);
});

test('a service that fails is named, and what it may have carried out is not sent again', async () => {
  const outcome = async (path: string) =>
    JSON.parse(String((await send(path, 'POST', {}, 'x')).body));
  expect(await outcome('/shop/stock/1')).toMatchObject({
    statusCode: 502,
    message: 'The stock service is unavailable',
  });

  handle = (incoming) => incoming.socket.destroy();
  expect(await outcome('/shop')).toMatchObject({
    statusCode: 502,
    message: expect.stringContaining('may have been'),
  });
  handle = () => {};
  expect(await outcome('/shop')).toMatchObject({ statusCode: 504 });
  expect(seen).toHaveLength(2);
});

test.for([
  ['/', 'plain prefix'],
  ['shop', 'plain prefix'],
  ['/shop/*', 'plain prefix'],
  ['/shop/../ops', 'plain prefix'],
  ['/%6fps', 'plain prefix'],
  ['/OPS/jobs', 'reserved'],
  ['/metrics/', 'reserved'],
  ['/health', 'reserved'],
  ['/Taken', 'listed by first already'],
])('the prefix %s is refused at boot', ([path, reason]) => {
  const services = [
    { name: 'first', paths: ['/taken', '/.well-known/a'] },
    { name: 'second', paths: [path] },
  ];
  expect(() => new Prefixes(services)).toThrow(reason);
});
