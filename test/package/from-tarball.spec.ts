// From the packed template to a running shop, by the steps of docs/first-service.md.
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { $, generateShop, paymentPort, read, root, stack, waybill } from '../scaffold/shop.js';
import { filesOf, graphqlAt } from '../scaffold/workspace.js';
import { startRegistryProxy } from './registry-proxy.js';

const TUTORIAL = 'test/scaffold/tutorial';

const registry = await startRegistryProxy();
afterAll(() => registry.close());

generateShop(registry.env);

it('has asked the registry for no name of ours', () => expect(registry.ours).toEqual([]));

it('writes a migration from an entity, runs it and reverts it', async () => {
  for (const file of filesOf(TUTORIAL)) {
    await copyFile(join(TUTORIAL, file), join(root, file.replace(/\.template$/, '')));
  }

  expect(await waybill('migration generate orders add-order')).toMatch(/CREATE \S+add-order\.ts/);
  expect(await waybill('migration run orders')).toMatch(/Ran CreateTables\d+.*\nRan AddOrder/);
  expect(await waybill('migration revert orders')).toContain('Reverted AddOrder');
});

it('runs the example and the shop under npm start', async () => {
  const main = await read('apps/gateway/src/main.ts');
  await writeFile(
    join(root, 'apps/gateway/src/main.ts'),
    main.replace('()', '({ limits: { aliases: 2 } })'),
  );
  const payments = $({ reject: false })`node payment-server.mjs ${paymentPort}`;
  const started = $({ reject: false })`npm start`;
  onTestFinished(async () => {
    for (const child of [payments, started]) child.kill();
    await Promise.all([payments, started]);
  });
  let output = '';
  started.all.on('data', (chunk) => (output += chunk));
  // `npm start` notices the tutorial's new resolver, and gives the gateway its fields.
  await expect.poll(() => output, { timeout: 300_000 }).toContain('Ready in');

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
  await expect(graphql('{ a: __typename b: __typename c: __typename }')).rejects.toThrow(
    'aliases limit of 2',
  );
});

it('gives a test under test/e2e the whole stack', async () => {
  const spec = join(root, 'test/e2e/orders.spec.ts');
  await mkdir(dirname(spec), { recursive: true });
  onTestFinished(() => rm(spec));
  await writeFile(
    spec,
    `import { sharedStack } from '@app/cli/testing';
    test('has the console, and two instances', async () => {
      const { gatewayUrl, serviceUrls } = await sharedStack();
      expect((await fetch(gatewayUrl + '/console/main.js')).status).toBe(200);
      expect(serviceUrls.orders).toHaveLength(2);
    });`,
  );

  const { exitCode, all } = await $({ reject: false })`npm test -- test/e2e`;
  expect(exitCode, all).toBe(0);
  expect(all).toContain('1 passed');
});

it.concurrent.each(['lint', 'typecheck', 'test'])('passes npm run %s', async (script) => {
  const { exitCode, all } = await $({ reject: false })`npm run ${script}`;
  expect(exitCode, all).toBe(0);
});

it.concurrent('has a lock file that npm 10 accepts', async () => {
  expect(JSON.parse(await read('package-lock.json')).name).toBe('my-shop');
  const { stdout } = await $`npx --yes npm@10.8.2 ci --dry-run --ignore-scripts --loglevel=error`;
  expect(stdout).toMatch(/added \d+ packages|up to date/);
});
