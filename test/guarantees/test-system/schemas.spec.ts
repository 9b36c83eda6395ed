// Each service of a test has its own schema, and a query spans them as it does behind the gateway.
import { createTestApp, createTestSystem } from '@app/platform/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MailModule, OrdersModule, Prices, Reservations, StockModule } from './shop.js';

test('an order is reserved, and a query spans both services', async () => {
  const system = await createTestSystem(
    { orders: OrdersModule, stock: StockModule },
    { orders: { override: (it) => it.overrideProvider(Prices).useValue({ of: () => 5 }) } },
  );
  onTestFinished(() => system.close());

  await system.as({ scopes: ['orders:write'] }).graphql('mutation { order(sku: "pen") }');
  await system.drain();
  expect(system.apps.stock.published(Reservations)).toEqual([{ sku: 'pen' }]);

  const { data } = await system.graphql('{ product(sku: "pen") { price label } }');
  expect(data).toEqual({ product: { price: 5, label: 'pen for 5' } });
});

test('apps that start at once have only their own types', async () => {
  const apps = await Promise.all([OrdersModule, StockModule].map((it) => createTestApp(it)));
  for (const app of apps) onTestFinished(() => app.close());
  const [orders, stock] = await Promise.all(
    apps.map(async (app) => {
      const { data } = await app.graphql<any>('{ _service { sdl } }');
      return data._service.sdl
        .match(/(?<=^\s*(type|input|enum|union|interface) )[A-Z]\w+/gm)
        .sort();
    }),
  );
  expect(orders.join(' ')).toBe('Customer Filter Guest Mutation Named Product Query State');
  expect(stock.join(' ')).toBe('Named Place Product Query Shelf ShelfState');
});

describe('the gateway', () => {
  let system;
  beforeAll(async () => {
    system = await createTestSystem({ stock: StockModule, mail: MailModule, orders: OrdersModule });
  });
  afterAll(() => system.close());
  const query = '{ product(sku: "pen") { viewer } }';
  const codeOf = ({ errors }) => errors[0].extensions.code;

  test("passes on the test's user and headers", async () => {
    const user = system.as({ scopes: ['stock:read'], claims: { tenant: 'acme' } });
    const answer = await user.fetch('/graphql', { json: { query }, headers: { 'x-locale': 'et' } });
    expect(await answer.json()).toEqual({ data: { product: { viewer: 'acme et' } } });
    expect(codeOf(await system.as({}).graphql(query))).toBe('FORBIDDEN');
    expect(codeOf(await system.as(null).graphql(query))).toBe('UNAUTHENTICATED');
  });

  test('shows why a resolver failed', async () => {
    const { errors } = await system.graphql('{ product(sku: "pen") { broken } }');
    expect(errors[0].message).toBe('Internal server error: stock: The real cause');
  });
});
