// Stock Nest code, with the packages that usually come with it, behaves as Nest's manual says.
import { Public } from '@app/platform/auth';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Logger } from '@nestjs/common';
import { Query } from '@nestjs/graphql';
import { SignJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findDeclarations } from '../../libs/platform/src/graphql/subgraph/declarations.js';
import { AppModule, Bank, Diary, options, Refunds, Settle, SiteModule } from './payments.js';

const AUTH_SECRET = 'a secret of at least thirty-two characters';
const env = {
  AUTH_MODE: 'jwt',
  AUTH_SECRET,
  AUTH_ISSUER: 'i',
  AUTH_AUDIENCE: 'a',
  CURRENCY: 'EUR',
};

let app: TestApp;
beforeAll(async () => {
  app = await createTestApp(AppModule, {
    ...options,
    env,
    override: (module) => module.overrideProvider(Bank).useValue({ charge: () => 'pretended' }),
  });
});
afterAll(async () => {
  await app.close();
  expect(process.env.CURRENCY).toBeUndefined();
});

const writer = () => app.as({ subject: 'ann', scopes: ['payments:write'] });

describe('a controller', () => {
  test('gets a validated body, and the provider that the test put in', async () => {
    const ann = app.as({ subject: 'ann', scopes: ['payments:write'] });
    const response = await ann.fetch('/api/payments', { json: { amount: 5, admin: true } });
    expect(await response.json()).toEqual({ amount: 5, receipt: 'pretended' });

    const refused = await ann.fetch('/api/payments', { json: { amount: 0 } });
    expect(await refused.json()).toMatchObject({
      statusCode: 400,
      message: ['amount must not be less than 1'],
    });
  });

  test('needs a token unless it is public, and the scopes that it names', async () => {
    expect((await app.fetch('/api/payments/7')).status).toBe(401);
    expect((await app.fetch('/api/tenant')).status).toBe(401);
    expect((await app.as(null).fetch('/api/payments/7')).status).toBe(401);
    expect((await app.as({}).fetch('/api/payments', { json: { amount: 5 } })).status).toBe(403);

    const token = await new SignJWT({ iss: 'i', aud: 'a', sub: 'bob' })
      .setExpirationTime('1m')
      .setProtectedHeader({ alg: 'HS256' })
      .sign(Buffer.from(AUTH_SECRET));
    const response = await app.fetch('/api/payments/7', {
      headers: { authorization: `Bearer ${token}` },
    });
    expect(await response.json()).toEqual({ id: 7, reader: 'bob', currency: 'EUR' });
  });

  test("publishes with the token's tenant, whatever the caller's header says", async () => {
    const ann = app.as({ claims: { tenant: 'acme' } });
    const headers = { 'x-tenant-id': 'other', 'x-correlation-id': '7' };
    await ann.fetch('/api/payments/refunds', { json: { amount: 5 }, headers });
    await app.drain();
    expect(app.publishedHeaders(Refunds)).toEqual([{ ...headers, 'x-tenant-id': 'acme' }]);
  });

  test('gets the raw body', async () => {
    const body = '{ "amount" :5.0 }\r\n';
    const headers = { 'content-type': 'application/json' };
    const response = await app.fetch('/api/payments/webhook', { method: 'POST', headers, body });
    expect(await response.text()).toBe(body);
  });

  test('takes a file that is larger than a JSON body may be', async () => {
    const body = new FormData();
    body.set('file', new Blob([Buffer.alloc(500_000)]), 'receipt.pdf');
    const response = await writer().fetch('/api/payments/receipts', { method: 'POST', body });
    expect(await response.json()).toEqual({ size: 500_000 });
  });

  test('has request-scoped providers, for a request and for a job', async () => {
    const response = await writer().fetch('/api/tenant', { headers: { 'x-tenant': 'acme' } });
    expect(await response.text()).toBe('acme');

    await app.enqueue(Settle, { id: 'a' });
    await app.enqueue(Settle, { id: 'b' });
    await app.drain();
    expect(app.get(Diary).events.toSorted()).toEqual(['a a', 'b b']);
  });
});

describe('an ApiError', () => {
  test.for([
    ['BAD_USER_INPUT', 400],
    ['UNAUTHENTICATED', 401],
    ['FORBIDDEN', 403],
    ['NOT_FOUND', 404],
    ['CONFLICT', 409],
    ['TOO_MANY_REQUESTS', 429],
    ['SERVICE_TIMEOUT', 504],
    ['OUT_OF_STOCK', 400],
    ['CREATED', 400],
  ] as const)('%s is %i over REST, and itself over GraphQL', async ([code, statusCode]) => {
    const message = 'id: Not this one';
    const response = await writer().fetch(`/api/payments/checks/${code}`);
    expect(response.status).toBe(statusCode);
    expect(await response.json()).toEqual({ statusCode, message, code, field: 'id' });
    const { errors } = await writer().graphql(`{ refuse(code: "${code}") }`);
    expect(errors).toMatchObject([{ message, extensions: { code, field: 'id' } }]);
  });

  test('that is a 500 is logged, and not shown', async () => {
    const logged = vi.spyOn(Logger.prototype, 'error');
    const response = await writer().fetch('/api/payments/checks/INTERNAL_SERVER_ERROR');
    expect(await response.json()).toEqual({ statusCode: 500, message: 'Internal server error' });
    expect(logged.mock.calls).toMatchObject([[{ message: 'id: Not this one' }]]);
  });

  test.for([
    ['x?limit=1', { lines: [] }, 'id'],
    ['1?limit=10', { lines: [] }, 'limit'],
    ['1?limit=1', { lines: [1, 'two'] }, 'lines[1]'],
  ] as const)('from validate names the field of %s with %j', async ([path, json, field]) => {
    const response = await writer().fetch(`/api/payments/checks/${path}`, { json });
    const message = expect.stringContaining(`${field}: `);
    expect(await response.json()).toMatchObject({ statusCode: 400, field, message });
  });
});

test('helmet and CORS answer a preflight with no token, for GraphQL too', async () => {
  for (const path of ['/api/payments', '/graphql']) {
    const { status, headers } = await app.fetch(path, { method: 'OPTIONS' });
    expect(status).toBe(204);
    expect(headers.get('access-control-allow-origin')).toBe('https://shop.example');
    expect(headers.get('x-content-type-options')).toBe('nosniff');
  }
});

test("Swagger describes the app's routes and no others", async () => {
  const document: any = await (await app.fetch('/api/docs-json')).json();
  expect(
    Object.keys(document.paths).filter((path) => !/^\/api\/(payments|tenant)/.test(path)),
  ).toEqual([]);
  expect(document.components.schemas.NewPayment.required).toEqual(['amount']);
  expect(await (await app.fetch('/api/docs')).text()).toContain('swagger-ui');
});

test('a catch-all route does not hide /graphql', async () => {
  const site = await createTestApp(SiteModule);
  onTestFinished(() => site.close());
  expect(await (await site.fetch('/about')).text()).toBe('a page');
  expect(await site.graphql('{ me }')).toEqual({ data: { me: 'anonymous by POST' } });
  const got = await site.fetch('/graphql?query={me}', {
    headers: { 'apollo-require-preflight': '1' },
  });
  expect(await got.json()).toEqual({ data: { me: 'anonymous by GET' } });
});

test('a schedule runs', async () => {
  await expect.poll(() => app.get(Diary).ticks).toBeGreaterThan(0);
});

describe('a resolver', () => {
  const ORDER = 'mutation ($input: OrderInput!) { order(input: $input) }';

  test('keeps its paging arguments under a whitelist', async () => {
    expect(await writer().graphql('{ page(first: 3, after: "x") }')).toEqual({
      data: { page: '3 after x' },
    });
  });

  test('knows its caller and its request', async () => {
    expect(await writer().graphql('{ me }')).toEqual({ data: { me: 'ann by POST' } });
    const { errors } = await app.as({}).graphql(ORDER, { input: { email: 'a@b.ee', lines: [] } });
    expect(errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
  });

  test.for([
    [{ email: 'ann', lines: [] }, 'input.email', 'email must be an email'],
    [
      { email: 'a@b.ee', lines: [{ count: 1 }, { count: 0 }] },
      'input.lines[1].count',
      'Order at least one',
    ],
  ] as const)('tells what class-validator refused in %j', async ([input, field, message]) => {
    const { errors } = await writer().graphql(ORDER, { input });
    expect(errors).toMatchObject([
      { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT', field } },
    ]);
  });

  test("shows any of Nest's exceptions that blames the client", async () => {
    const { errors } = await writer().graphql('{ retired }');
    expect(errors).toMatchObject([{ message: 'Ask for "page"', extensions: { code: 'GONE' } }]);
  });

  test('cannot be public', () => {
    class Prices {
      @Query(() => String)
      @Public()
      price() {}
    }
    const modules: any = [{ providers: [{ instance: new Prices() }] }];
    expect(() => findDeclarations(modules)).toThrow('Prices.price is @Public(), but GraphQL');
  });
});
