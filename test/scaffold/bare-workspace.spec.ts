// From the packed template to a running shop, by the steps of docs/first-service.md.
import { copyFile, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { appInstances } from '../../tools/stack/layout.js';
import { freePort } from '../../tools/stack/ports.js';
import { isolatedVariables } from '../support/servers.js';
import { brokenLinks, contentsOf, filesOf, graphqlAt, shell, SLOW } from './workspace.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

const TUTORIAL = 'test/scaffold/tutorial';
const SERVICES = [
  { name: 'orders', port: 4001 },
  { name: 'payments', port: 4002 },
];

const stack = await isolatedVariables(appInstances(SERVICES, 1, 0));
const parent = stack.WAYBILL_DATA_DIR;
const root = join(parent, 'My Shop');
const paymentPort = await freePort();
const $ = shell(root, { ...stack, PAYMENT_SERVER: `http://127.0.0.1:${paymentPort}` });

const waybill = async (line: string) =>
  (await $`node tools/bin/waybill.mjs ${line.split(' ')}`).all;
const nest = (line: string) => $`node_modules/.bin/nest generate ${line.split(' ')}`;
const read = (path: string) => readFile(join(root, path), 'utf8');

beforeAll(async () => {
  const outside = shell(parent);
  const { stdout: tarball } = await outside`npm pack --silent ${resolve('.')}`;
  // `new` needs none of the package's dependencies, so unpacking it is as good as installing it.
  await outside`tar -xzf ${tarball}`;
  await outside`package/tools/bin/waybill.mjs new ${'My Shop'} --bare`;
});

afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

it('has its own name, what npm leaves out of a package, and no sample', async () => {
  expect(JSON.parse(await read('package-lock.json')).name).toBe('my-shop');
  expect(await read('docker/compose.yaml')).toContain('name: my-shop');
  expect(JSON.parse(await read('waybill.json'))).toMatchObject({ name: 'my-shop', bare: true });
  expect(await read('.gitignore')).toContain('.env');
  expect(filesOf(root).filter((path) => /transports|simulator|bench|chaos/.test(path))).toEqual([]);
  expect(brokenLinks(root)).toEqual([]);
});

it('changes no file in a dry run', async () => {
  const before = contentsOf(root);

  const output = await waybill('generate service orders --dry-run');

  expect(output).toContain('CREATE apps/orders/src/main.ts');
  expect(output).toMatch(/^\+ +"orders": \{ "port": 4001 \}/m);
  expect(contentsOf(root)).toEqual(before);
});

it('wires in what waybill and nest generate', async () => {
  await waybill('generate service orders');
  await waybill('generate entity order --service orders');
  await waybill('generate topic order-placed --service orders');
  await nest('resolver order --project orders --flat --no-spec');
  await waybill('generate service payments --bare');
  await waybill('generate topic payment-settled --service payments');
  await waybill('generate handler order-placed --service payments');
  await nest('handler payment-settled --project orders');
  await nest('provider settings --project payments --flat --no-spec');
  // The tutorial leaves these four as they are generated, so the checks below cover the templates.
  await waybill('generate job send-receipt --service payments');
  await waybill('generate topic stock.changed');
  await waybill('generate handler stock.changed --service payments');
  await waybill('generate process refund --service payments');

  expect(await read('apps/payments/src/app.module.ts')).toContain(
    'controllers: [OrderPlacedHandler, SendReceiptHandler, StockChangedHandler, RefundSteps]',
  );
  expect(await read('docker/compose.yaml')).toContain("DATABASES: 'orders,payments'");
  expect(await read('docker/k8s/kustomization.yaml')).toContain('apps/payments.yaml');
  await waybill('schema --check');
});

it('writes a migration from an entity, runs it and reverts it', async () => {
  for (const file of filesOf(TUTORIAL)) {
    await copyFile(join(TUTORIAL, file), join(root, file.replace(/\.template$/, '')));
  }

  expect(await waybill('migration generate orders add-order')).toMatch(/CREATE \S+add-order\.ts/);
  expect(await waybill('migration run orders')).toMatch(/Ran CreateTables\d+.*\nRan AddOrder/);
  expect(await waybill('migration revert orders')).toContain('Reverted AddOrder');
});

it.concurrent.each(['lint', 'typecheck', 'test'])('passes npm run %s', async (script) => {
  const { exitCode, all } = await $({ reject: false })`npm run ${script}`;
  expect(exitCode, all).toBe(0);
});

it.concurrent('has a lock file that npm 10 accepts', async () => {
  const { stdout } = await $`npx --yes npm@10.8.2 ci --dry-run --ignore-scripts --loglevel=error`;
  expect(stdout).toMatch(/added \d+ packages|up to date/);
});

it('runs the example and the shop under npm start', async () => {
  const payments = $({ reject: false })`node payment-server.mjs ${paymentPort}`;
  const started = $({ reject: false })`npm start`;
  onTestFinished(async () => {
    for (const child of [payments, started]) child.kill();
    await Promise.all([payments, started]);
  });
  let output = '';
  started.all.on('data', (chunk) => (output += chunk));
  // `npm start` notices the tutorial's new resolver, and gives the gateway its fields.
  await expect.poll(() => output, { timeout: 300_000 }).toContain('gateway is ready again');

  const graphql = graphqlAt(4000 + Number(stack.WAYBILL_PORT_OFFSET));
  const examples = await read('apps/orders/examples.graphql');
  await graphql(examples, 'CreateOrdersItem');
  const { a, b } = await graphql(
    'mutation { a: placeOrder(cents: 1200) { id } b: placeOrder(cents: 500000) { id } }',
  );

  await expect
    .poll(() => graphql(examples, 'OrdersItems'), { interval: 250 })
    .toMatchObject({ ordersItems: { nodes: [{ processedAt: expect.any(String) }] } });
  const statuses = `{ a: order(id: "${a.id}") { status } b: order(id: "${b.id}") { status } }`;
  await expect
    .poll(() => graphql(statuses), { interval: 250 })
    .toEqual({ a: { status: 'PAID' }, b: { status: 'DECLINED' } });
});
