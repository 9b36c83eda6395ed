// One workspace, whose service `orders` is renamed by hand, by the command, again and back.
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { appInstances } from '../../libs/cli/src/stack/layout.js';
import { chooseServers } from '../../libs/cli/src/stack/servers.js';
import { readStackSettings } from '../../libs/cli/src/stack/settings.js';
import { discardServers, isolatedVariables } from '../../libs/cli/src/testing/servers.js';
import { contentsOf, graphqlAt, SLOW } from '../scaffold/workspace.js';
import { runWaybill } from '../stack/workspace-copy.js';
import { shopAt } from './shop.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

const env = await isolatedVariables(appInstances([{ name: 'orders', port: 4001 }], 1, 0));
const root = join(env.WAYBILL_DATA_DIR, 'my shop');
const { create, read, write, edit, attempt, waybill, expectSound, commit, reset } = shopAt(
  root,
  env,
);
const MODULE = 'apps/orders/src/app.module.ts';
const ownFiles = () => new Map([...contentsOf(root)].filter(([path]) => !path.startsWith('dist')));

beforeAll(async () => {
  await create();
  await waybill('generate service orders');
  await write({
    'test/orders.ts': "export { AppModule } from '../apps/orders/src/app.module.js';\n",
  });
  await edit('nest-cli.json', /( +)"tsConfigPath": "apps\/orders.*"/, '$1"assets": ["mail"],\n$&');
  await commit();
});

afterAll(async () =>
  discardServers(await chooseServers(readStackSettings(env)), env.WAYBILL_DATA_DIR),
);

test('a rename by hand fails the contract check', async () => {
  onTestFinished(reset);
  await edit(MODULE, "name: 'orders'", "name: 'sales'");
  await edit('services.json', 'orders', 'sales');
  await rename(join(root, 'apps/orders'), join(root, 'apps/sales'));
  expect(await attempt('contracts check --against HEAD')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Service "orders": it is gone.*rename service/),
  });

  await edit('apps/sales/src/app.module.ts', "name: 'sales'", "name: 'sales', id: 'orders'");
  for (const line of ['contracts check --against HEAD', 'sync --check', 'start']) {
    expect((await attempt(line)).stderr).toContain('"sales" by services.json, and "orders" by its');
  }
});

test('bad input and a dry run change nothing', async () => {
  const before = ownFiles();
  for (const [names, reason] of [
    ['order sales', 'There is no service "order". The services are orders.'],
    ['orders orders', 'has that name already'],
    ['orders Sales', 'not a valid service name'],
    ['orders gateway', 'reserved'],
  ]) {
    expect(await attempt(`rename service ${names}`)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(reason),
    });
  }
  expect(await waybill('rename service orders sales --dry-run')).toMatch(/^\+ +id: 'orders',$/m);
  expect(ownFiles()).toEqual(before);
});

test.each([
  [
    'other quotes and line ends',
    '\uFEFF',
    '"name": "orders"',
    'name: "sales",\r\n      id: "orders",',
  ],
  ['a constant', "const name = 'orders';\n", 'name', "name: 'sales',\r\n      id: name,"],
])('a module with %s keeps them', async (_, head, option, expected) => {
  onTestFinished(reset);
  await write({
    [MODULE]: (head + (await read(MODULE)).replace("name: 'orders'", option)).replaceAll(
      '\n',
      '\r\n',
    ),
  });
  await waybill('rename service orders sales');
  const text = await read('apps/sales/src/app.module.ts');
  expect(text).toContain(expected);
  expect(text.startsWith(head.trimEnd() || head)).toBe(true);
});

test('a .env that was saved on Windows gains the new variable beside one that code reads', async () => {
  onTestFinished(reset);
  await write({
    '.env': '\uFEFFORDERS_URL=a\r\nOLD_ORDERS_URL=b\r\n',
    'apps/orders/src/url.ts': 'export const url = process.env.ORDERS_URL;\n',
  });
  await waybill('rename service orders sales');
  expect(await read('.env')).toBe('\uFEFFORDERS_URL=a\r\nSALES_URL=a\r\nOLD_ORDERS_URL=b\r\n');
});

test('a name that only running code could tell is refused', async () => {
  onTestFinished(reset);
  await edit(MODULE, "'orders'", 'process.env.NAME!');
  expect((await attempt('rename service orders sales')).stderr).toContain(
    `Cannot tell what process.env.NAME! is in ${MODULE}`,
  );
});

test('a service that is renamed while it runs keeps its rows, and handles new messages', async () => {
  await write({ '.env': 'ORDERS_URL=http://127.0.0.1:4001\r\n' });
  const stack = runWaybill(root, env, 'start', '--watch');
  onTestFinished(async () => {
    stack.child.kill();
    await stack.child;
  }, 60_000);
  const graphql = graphqlAt(4000 + Number(env.WAYBILL_PORT_OFFSET));
  const add = (title) =>
    graphql(`mutation { createOrdersItem(input: { title: "${title}" }) { id } }`);
  const processed = async () =>
    (await graphql('{ ordersItems { nodes { title processedAt } } }')).ordersItems.nodes
      .filter((it) => it.processedAt)
      .map((it) => it.title);
  const patient = { timeout: 220_000 };
  await expect.poll(stack.output, patient).toContain('Ready in');
  await add('before');

  const output = await waybill('rename service orders order-desk');

  expect(output).toMatch(/still say "orders".*apps\/order-desk\/src\/orders.jobs.ts:\d/s);
  await expect.poll(stack.output, patient).toMatch(/order-desk is ready/);
  await expect.poll(stack.output, patient).toMatch(/gateway is ready again/);
  await expect.poll(processed, patient).toEqual(['before']);
  await add('after');
  await expect.poll(processed, patient).toEqual(['after', 'before']);
  expect((await attempt('doctor')).all).toMatch(/database order-desk.*no pending migrations/);
});

test('the files name it anew, and its data as before', async () => {
  expect(await read('.env')).toBe('ORDER_DESK_URL=http://127.0.0.1:4001\r\n');
  expect(await read('test/orders.ts')).toContain('../apps/order-desk/src');
  expect(await read('docker/compose.yaml')).toMatch(
    /DATABASES: 'orders'.*\n {2}order-desk:.*orders_service@postgres:5432\/orders\n/s,
  );
  expect(await read('docker/k8s/apps/order-desk.yaml')).toContain('name: orders-database');
  expect(existsSync(join(root, 'docker/k8s/apps/orders.yaml'))).toBe(false);
  expect(
    JSON.parse(await read('nest-cli.json')).projects['order-desk'].compilerOptions.assets,
  ).toEqual(['mail']);
  expect(await waybill('contracts check --against HEAD')).toMatch(/^Compatible/);
  await expectSound();
});

test('the first name stays taken through a second rename, and a rename back leaves no trace', async () => {
  await waybill('rename service order-desk sales');
  expect(await read('services.json')).toContain('"id": "orders"');
  expect((await attempt('generate service orders')).stderr).toContain('it was the name of sales');
  expect(await waybill('remove example sales --dry-run')).toContain(
    'DELETE apps/sales/src/orders.jobs.ts',
  );

  await waybill('rename service sales orders');
  const after = ownFiles();
  await reset();
  expect(after).toEqual(ownFiles());
});
