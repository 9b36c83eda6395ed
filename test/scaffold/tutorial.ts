// The steps of docs/first-service.md, from the packed template to a running shop.
import { copyFile, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { appInstances } from '../../tools/stack/layout.js';
import { freePort } from '../../tools/stack/ports.js';
import { isolatedVariables } from '../support/servers.js';
import { brokenLinks, contentsOf, filesOf, graphqlAt, shell } from './workspace.js';

const TUTORIAL = 'test/scaffold/tutorial';
const SERVICES = [
  { name: 'orders', port: 4001 },
  { name: 'payments', port: 4002 },
];

const stack = await isolatedVariables(appInstances(SERVICES, 1, 0));
export const parent = stack.WAYBILL_DATA_DIR;
const root = join(parent, 'My Shop');
const paymentPort = await freePort();
export const $ = shell(root, { ...stack, PAYMENT_SERVER: `http://127.0.0.1:${paymentPort}` });

const waybill = async (line: string) =>
  (await $`node tools/bin/waybill.mjs ${line.split(' ')}`).all;
const nest = (line: string) => $`node_modules/.bin/nest generate ${line.split(' ')}`;
export const read = (path: string) => readFile(join(root, path), 'utf8');

/** Declares the steps as tests. `env` is added to the variables of `waybill new`. */
export function followTutorial(env: Record<string, string> = {}) {
  beforeAll(async () => {
    const outside = shell(parent);
    const { stdout: tarball } = await outside`npm pack --silent ${resolve('.')}`;
    // `new` needs none of the package's dependencies, so unpacking it is as good as installing it.
    await outside`tar -xzf ${tarball}`;
    await outside({ env })`package/tools/bin/waybill.mjs new ${'My Shop'} --bare`;
  });

  afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

  it('has its own name, what npm leaves out of a package, and no sample', async () => {
    expect(JSON.parse(await read('package.json')).name).toBe('my-shop');
    expect(await read('docker/compose.yaml')).toContain('name: my-shop');
    expect(JSON.parse(await read('waybill.json'))).toMatchObject({ name: 'my-shop', bare: true });
    expect(await read('.gitignore')).toContain('.env');
    expect(filesOf(root).filter((path) => /transports|simulator|bench|chaos/.test(path))).toEqual(
      [],
    );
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
    // The tutorial leaves these four as they are generated, so its workspace covers the templates.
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
}
