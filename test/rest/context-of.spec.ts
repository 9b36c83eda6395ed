// Only what the service's own `contextOf` takes from a request travels, by whichever way it came.
import { currentContext } from '@app/platform/app';
import { Public } from '@app/platform/auth';
import { SubgraphModule } from '@app/platform/graphql';
import { ServiceModule } from '@app/platform/service';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Controller, Get, Logger, Module } from '@nestjs/common';
import { Query, Resolver, Subscription } from '@nestjs/graphql';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startGateway } from '../graphql/fixtures/apps.js';
import { connect, post } from '../graphql/fixtures/client.js';
import { bearer, JWT } from './edge.js';

function seen() {
  const { 'x-correlation-id': _, ...values } = currentContext();
  return JSON.stringify(values);
}

@Controller('shop')
class Routes {
  constructor(private readonly db: DataSource) {}

  @Get('closed')
  closed() {
    return seen();
  }

  @Get('open')
  @Public()
  open() {
    return seen();
  }

  /** What a callback sees on a connection that this request has opened. */
  @Get('callback')
  async callback() {
    const { master: pool } = this.db.driver as any;
    const clients = await Promise.all([...Array(pool.idleCount + 1)].map(() => pool.connect()));
    const answer = await new Promise((done) => clients.at(-1).query('', () => done(seen())));
    for (const client of clients) client.release();
    return answer;
  }
}

@Resolver()
class Fields {
  @Query(() => String)
  seen() {
    return seen();
  }

  @Subscription(() => String, { resolve: (atStart) => `${atStart} ${seen()}` })
  events() {
    const atStart = seen();
    return (async function* () {
      yield atStart;
    })();
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'shop',
      propagate: ['x-tenant-id', 'x-locale', 'x-plan'],
      contextOf: ({ caller, headers }) => ({
        'x-tenant-id': caller.claims.tenant,
        'x-locale': headers['x-locale'] === 'by host' ? headers.host : headers['x-locale'],
      }),
    }),
    SubgraphModule.forRoot(),
  ],
  controllers: [Routes],
  providers: [Fields],
})
class AppModule {}

const FORGED = { 'x-tenant-id': 'theirs', 'x-caller-x-tenant-id': 'theirs', 'x-plan': 'gold' };
const ACME = '{"x-tenant-id":"acme"}';
const ACME_IN_ESTONIAN = '{"x-tenant-id":"acme","x-locale":"et"}';

let app: TestApp;
let urls: string[];
let token: Record<string, string>;
beforeAll(async () => {
  app = await createTestApp(AppModule, { env: JWT });
  token = await bearer('', { tenant: 'acme' });
  const { data } = await app.as({}).graphql<any>('{ _service { sdl } }');
  const files = {
    'services.json': JSON.stringify({ shop: { port: 1, paths: ['/shop'] } }),
    'apps/shop/schema.graphql': data._service.sdl,
  };
  urls = [app.url, (await startGateway(files, { ...JWT, SHOP_URL: app.url })).url];
});
afterAll(() => app.close());

const get = async (url: string, headers = {}) => (await fetch(url, { headers })).text();

test('a route, a query and a subscription have it, directly and through the gateway', async () => {
  const headers = { ...FORGED, ...token, 'x-locale': 'et' };
  for (const url of urls) {
    expect(await get(`${url}/shop/closed`, headers)).toBe(ACME_IN_ESTONIAN);
    expect((await post(url, '{ seen }', {}, headers)).data).toEqual({ seen: ACME_IN_ESTONIAN });
    const socket = connect(url, token, { ...FORGED, 'x-locale': 'et' });
    const streams = ['{ seen }', 'subscription { events }'].map((it) => socket.subscribe(it));
    await expect
      .poll(() => streams.flatMap(({ events }) => events))
      .toEqual([
        { data: { seen: ACME_IN_ESTONIAN } },
        { data: { events: `${ACME_IN_ESTONIAN} ${ACME_IN_ESTONIAN}` } },
      ]);
  }
});

test('behind the gateway, it sees the host that the client asked for', async () => {
  const headers = { ...token, 'x-locale': 'by host' };
  const { host } = new URL(urls[1]);
  expect(await get(`${urls[1]}/shop/closed`, headers)).toContain(host);
  expect((await post(urls[1], '{ seen }', {}, headers)).data.seen).toContain(host);
});

test("a client cannot use the gateway's own names for its headers", async () => {
  const headers = { ...token, 'x-caller-x-locale': 'et' };
  for (const url of urls) expect(await get(`${url}/shop/closed`, headers)).toBe(ACME);
  expect((await post(urls[1], '{ seen }', {}, headers)).data).toEqual({ seen: ACME });
});

test('a public route has the claims of a valid token, and of no other', async () => {
  const url = `${app.url}/shop/open`;
  expect(await get(url, token)).toBe(ACME);
  expect(await get(url, FORGED)).toBe('{}');
  expect(await get(url, { authorization: `${token.authorization}x` })).toBe('{}');
});

test("a value that cannot travel fails the app's routes, and none of the library's", async () => {
  const logged = vi.spyOn(Logger.prototype, 'error');
  const user = app.as({ scopes: ['ops'], claims: { tenant: 7 } });
  const cause = 'contextOf gave 7 for "x-tenant-id", which must be text';

  expect((await user.fetch('/shop/closed')).status).toBe(500);
  expect(logged.mock.calls).toMatchObject([[{ message: cause }]]);
  expect((await user.graphql('{ seen }')).errors[0].message).toContain(cause);
  for (const path of ['/health/ready', '/ops/overview']) {
    expect((await user.fetch(path)).status).toBe(200);
  }
  const stream = connect(app.url, await bearer('', { tenant: 7 })).subscribe('{ seen }');
  await expect.poll(() => stream.events[0]?.errors[0].message).toContain(cause);

  const headers = { 'x-locale': 'x'.repeat(1025) };
  expect((await app.fetch('/shop/closed', { headers })).status).toBe(401);
  expect(await (await app.fetch('/shop/open', { headers })).json()).toMatchObject({
    statusCode: 400,
    message: 'The value of "x-locale" is over 1024 bytes',
  });
  expect(await post(app.url, '{ seen }', {}, { ...token, ...headers })).toMatchObject({
    status: 400,
    errors: [{ extensions: { code: 'BAD_USER_INPUT' } }],
  });
});

test('a connection keeps nothing of the request that opened it', async () => {
  expect(await get(`${app.url}/shop/callback`, token)).toBe('{}');
});
