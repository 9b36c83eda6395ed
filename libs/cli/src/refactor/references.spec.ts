import { expect, test } from 'vitest';
import { renameReferences, renameVariable } from './references.js';

const renaming = { from: 'orders', to: 'order-desk', workspace: 'shop' };
const renamed = (text: string, path = 'apps/stock/src/a.ts') =>
  renameReferences(path, text, renaming);

test.each([
  "from '../../orders/src/app.module.js'",
  'node dist/apps/orders/main.js',
  'npm test -- apps/orders',
  'npm run waybill -- migration generate orders',
  'waybill jobs list --service orders',
  `@Directive('@override(from: "orders")')`,
  "stack.stopApp('orders')",
  '  - name: shop/orders',
])('%s follows the service', (text) => {
  expect(renamed(text)).toBe(text.replace('orders', 'order-desk'));
});

test.each([
  "defineTopic('orders', {})",
  "@Scopes('orders:write')",
  "@Entity('orders')",
  "@Get('/apps/orders')",
  'https://example.com/apps/orders',
  'apps/orders-archive',
  "from './orders/index.js'",
  'newName: registry.example.com/shop/orders',
])('%s stays', (text) => {
  expect(renamed(text)).toBe(text);
  expect(renamed(text, 'apps/orders/src/a.ts')).toBe(text);
});

test('a name with a hyphen is no property', () => {
  expect(renamed('stack.serviceUrls.orders[0]')).toBe("stack.serviceUrls['order-desk'][0]");
});

test("Compose's override follows, but its volumes do not", () => {
  const override = (name: string) =>
    `\uFEFFservices:\r\n  ${name}:\r\n    volumes: [orders:/data]\r\n  mine:\r\n    depends_on: ['${name}']\r\nvolumes:\r\n  orders:\r\n`;
  expect(renamed(override('orders'), 'docker/compose.override.yaml')).toBe(override('order-desk'));
});

test("the gateway's variable stays beside the new one while other code reads it", () => {
  const text = 'ORDERS_URL=a\r\nOLD_ORDERS_URL=b\r\n';
  expect(renameVariable(text, renaming, false)).toBe(text.replace('ORDERS', 'ORDER_DESK'));
  expect(renameVariable(text, renaming, true)).toBe(
    text.replace('\r\n', '\r\nORDER_DESK_URL=a\r\n'),
  );
});
