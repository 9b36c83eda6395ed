// On default settings, the gateway multiplies no request, and blames the side that is at fault.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Instances } from '../../libs/gateway/src/services/instances.js';
import { type App, startGateway } from '../graphql/fixtures/apps.js';

let gateway: App;
/** The instances that each request has reached, by its `authorization`, which GraphQL passes on too. */
const reached: Record<string, number[]> = {};
const LARGE = Buffer.alloc(32_000_000);

const instances: Server[] = [0, 1, 2].map((index) =>
  createServer((incoming, response) => {
    const behaviour = incoming.headers.authorization ?? '';
    (reached[behaviour] ??= []).push(index);
    if (behaviour.startsWith('reset')) incoming.socket.resetAndDestroy();
    else if (behaviour === 'break off') response.write('{', () => incoming.socket.destroy());
    else if (behaviour === 'large') response.end(LARGE);
    else if (behaviour !== 'read nothing') incoming.resume().on('end', () => response.end('{}'));
  }),
);

beforeAll(async () => {
  await Promise.all(instances.map((it) => once(it.listen(0, '127.0.0.1'), 'listening')));
  const urls = instances.map((it) => `http://127.0.0.1:${(it.address() as any).port}`);
  const services = { shop: { port: 1, paths: ['/shop'] }, solo: { port: 2, paths: ['/solo'] } };
  gateway = await startGateway(
    {
      'services.json': JSON.stringify(services),
      'apps/shop/schema.graphql': 'type Query { read: Int }',
    },
    { SHOP_URL: urls.join(), SOLO_URL: urls[0] },
  );
});
afterAll(() => instances.forEach((it) => it.close().closeAllConnections()));

function open(method: string, path: string, authorization: string, more = {}) {
  const headers = { authorization, 'content-type': 'application/json', ...more };
  const outgoing = request(gateway.url + path, { method, headers, agent: false });
  const answer = new Promise<IncomingMessage>((resolve) => outgoing.once('response', resolve));
  return { outgoing: outgoing.on('error', () => {}), answer };
}

async function send(method: string, path: string, behaviour: string, body?: string | Buffer) {
  const { outgoing, answer } = open(method, path, behaviour);
  outgoing.end(body);
  return { status: (await answer).statusCode, body: await text(await answer) };
}

const QUERY = '{ "query": "{ read }" }';

test.for([
  ['GET', '/shop', 'reset 1', 3],
  ['HEAD', '/shop', 'reset 2', 3],
  ['DELETE', '/shop', 'reset 3', 1],
  ['GET', '/solo', 'reset 4', 1],
  ['GET', '/console/api/shop/status', 'reset 5', 3],
  ['POST', '/graphql', 'reset 6', 3],
  ['POST', '/graphql', 'break off', 3],
] as const)('%s %s reaches no instance twice (%s)', async ([method, path, behaviour, count]) => {
  // So that the first try is on a kept connection.
  for (const _ of instances) await send('GET', '/shop', 'warm');
  const { status, body } = await send(method, path, behaviour, path === '/graphql' ? QUERY : '');
  if (path === '/graphql') expect(body).toContain('SERVICE_UNAVAILABLE');
  else expect(status).toBe(502);
  expect([reached[behaviour].length, new Set(reached[behaviour]).size]).toEqual([count, count]);
});

test.for([true, false])(
  'a kept connection that has just been closed costs no request (repeatable: %s)',
  async (repeatable) => {
    const ask = () =>
      gateway.app.get(Instances).send('solo', { method: 'GET', path: '/', repeatable });
    for (let round = 0; round < 3; round++) {
      expect(await ask()).toMatchObject({ status: 200 });
      await new Promise(setImmediate);
      instances[0].closeIdleConnections();
    }
  },
);

describe.concurrent('after SERVICE_TIMEOUT of silence', () => {
  test.for([
    ['POST', '/shop', { 'content-length': 100 }, '{'],
    ['PUT', '/shop', { 'transfer-encoding': 'chunked' }, ''],
    ['POST', '/graphql', { 'content-length': 100 }, '{'],
  ] as const)(
    'a caller that pauses its %s to %s gets 408',
    async ([method, path, headers, start]) => {
      const { outgoing, answer } = open(method, path, 'wait', {
        ...headers,
        connection: 'keep-alive',
      });
      outgoing.flushHeaders();
      outgoing.write(start);
      expect(await answer).toMatchObject({ statusCode: 408, headers: { connection: 'close' } });
      expect(await text(await answer)).toContain("The request's body");
    },
  );

  test('a service that stops reading an upload is the one at fault', async () => {
    expect(await send('POST', '/shop', 'read nothing', LARGE)).toMatchObject({ status: 504 });
  });

  test('a download may pause for longer than a service may be silent', async () => {
    const { outgoing, answer } = open('GET', '/shop', 'large');
    outgoing.end();
    await answer;
    expect(await send('POST', '/solo', 'read nothing', '{}')).toMatchObject({ status: 504 });
    expect(Buffer.concat(await (await answer).toArray()).length).toBe(LARGE.length);
    expect(reached.large).toHaveLength(1);
  });
});
