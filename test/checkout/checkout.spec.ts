// The checkout's steps, with the test kit in place of the other two services.
import { Processes } from '@app/platform/process';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Checkout } from './services/checkout.js';
import {
  Orders,
  PaymentCommands,
  Payments,
  StockAnswers,
  StockCommands,
} from './services/contracts.js';
import { OrdersModule } from './services/orders.module.js';

let app: TestApp;
beforeAll(async () => void (app = await createTestApp(OrdersModule)));
afterAll(() => app.close());

const lines = ['tea', 'cup'].map((sku) => ({ sku, quantity: 1 }));
const place = (id: string) => app.deliver(Orders, { id, customer: 'ann', cents: 900, lines });
const answer = (orderId: string, sku: string, reserved = true) =>
  app.deliver(StockAnswers, { orderId, sku, reserved });
const sent = (topic, orderId: string) =>
  app
    .published<any>(topic)
    .filter((it) => it.orderId === orderId)
    .map(({ action, sku }) => (sku ? `${action} ${sku}` : action));

test('an order is charged once all of its lines are reserved, and then does not time out', async () => {
  await place('a');
  await answer('a', 'tea');
  await app.drain();
  expect(sent(PaymentCommands, 'a')).toEqual([]);

  await answer('a', 'cup');
  await app.deliver(Payments, { orderId: 'a', customer: 'ann', charged: true });
  await app.advance('1h');

  expect(sent(PaymentCommands, 'a')).toEqual(['charge']);
  expect(new Set(sent(StockCommands, 'a'))).toEqual(new Set(['reserve cup', 'reserve tea']));
  expect((await app.get(Processes).read(Checkout, 'a'))?.state.outcome).toBe('paid');
});

test('a line that is out of stock undoes the others, even one that is reserved later', async () => {
  await place('b');
  await answer('b', 'tea', false);
  await answer('b', 'cup');
  await app.drain();

  expect(sent(StockCommands, 'b').filter((it) => it.startsWith('release'))).toEqual([
    'release cup',
  ]);
  expect(sent(PaymentCommands, 'b')).toEqual([]);
});

test('a payment that comes after the timeout is refunded', async () => {
  await place('c');
  await answer('c', 'tea');
  await answer('c', 'cup');
  await app.advance('15m');
  expect(await app.get(Processes).read(Checkout, 'c')).toMatchObject({
    status: 'ended',
    state: { outcome: 'timed out' },
  });

  await app.deliver(Payments, { orderId: 'c', customer: 'ann', charged: true });
  await app.drain();
  expect(sent(PaymentCommands, 'c')).toEqual(['charge', 'refund']);
});
