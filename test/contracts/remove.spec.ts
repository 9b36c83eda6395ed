// One workspace, which loses its examples and then its services.
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { contentsOf, filesOf, SLOW } from '../scaffold/workspace.js';
import { shopAt } from './shop.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

const root = await mkdtemp(join(tmpdir(), 'waybill-remove-'));
const { create, read, write, edit, attempt, waybill, expectSound, commit, reset } = shopAt(root);

const RESOLVER = `import { Query, Resolver } from '@nestjs/graphql';

@Resolver()
export class OwnResolver {
  @Query(() => String, { nullable: true, description: 'A greeting.' })
  hello(): string {
    return 'Hello';
  }
}
`;

beforeAll(async () => {
  await create();
  for (const line of [
    'service orders',
    'service stock',
    'topic order-placed --service orders',
    'process refund --service orders',
    'handler order-placed --service stock',
  ]) {
    await waybill(`generate ${line}`);
  }
  await write({ 'apps/stock/src/own.resolver.ts': RESOLVER });
  const module = 'apps/stock/src/app.module.ts';
  await edit(module, /^/, "import { OwnResolver } from './own.resolver.js';\n");
  await edit(module, 'StockResolver]', 'StockResolver, OwnResolver]');
  await edit('apps/stock/examples.graphql', /$/, '\n# Mine\nquery Hello {\n  hello\n}\n');
  await edit(
    'apps/stock/src/stock.db.spec.ts',
    /$/,
    "\nit('is mine', () => expect(app).toBeDefined());\n",
  );
  await waybill('schema');
  await commit();
});

afterAll(() => rm(root, { recursive: true }));

test("the check names the field of a process's state, and its timer", async () => {
  onTestFinished(reset);
  const path = 'apps/orders/src/refund.process.ts';
  await edit(path, /state: z.object\(\{\s*\w+/, 'state: z.object({ renamed');
  await edit(path, /(timers: \{\s*\w+: )z.object\(\{/, '$1z.object({ n: z.int(),');
  const { stderr } = await attempt('contracts check --against HEAD');
  expect(stderr.match(/^- .*/gm), stderr).toEqual([
    expect.stringMatching(/state of process "refund" of orders: field "renamed".*have been "\w+"/),
    expect.stringMatching(/Timer "\w+" of process "refund" of orders: field "n"/),
  ]);
});

test('an example that is edited or used stays, unless it is forced aside', async () => {
  onTestFinished(reset);
  await edit('apps/orders/src/orders.service.ts', /$/, '// Mine\n');
  await write({ 'apps/orders/src/mine.ts': 'export * from "./orders-item.entity";' });
  const before = contentsOf(root);
  expect(await attempt('remove example orders')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/orders.service.ts is not as.*\n.*mine.ts imports .*item.entity/),
  });
  expect(contentsOf(root)).toEqual(before);

  const [, place] = /orders.service.ts to (.*)/.exec(
    await waybill('remove example orders --force'),
  );
  expect(await read(place)).toContain('// Mine');
});

test("an example's topic stays while another service takes it", async () => {
  onTestFinished(reset);
  await waybill('generate handler orders-items --service stock');
  expect(await waybill('remove example orders')).toMatch(/topic stays.*stock\/src\/orders-items/);
  expect(await read('libs/contracts/src/index.ts')).toContain('OrdersItems');
});

test("an example goes, and the user's own code stays", async () => {
  // As Git checks it out on Windows.
  const jobs = 'apps/orders/src/orders.jobs.ts';
  await write({ [jobs]: `\uFEFF${(await read(jobs)).replaceAll('\n', '\r\n')}` });
  await commit(await waybill('remove example orders'));
  await commit(await waybill('remove example stock'));

  const mentions = [...contentsOf(root)].filter(
    ([path, text]) => /^(apps|libs)/.test(path) && /item/i.test(text) && !/migrations/.test(path),
  );
  expect(mentions).toEqual([]);
  expect(
    filesOf(root)
      .filter((it) => it.endsWith('.graphql'))
      .sort(),
  ).toEqual(['apps/stock/examples.graphql', 'apps/stock/schema.graphql']);
  expect(await read('apps/stock/examples.graphql')).toBe('# Mine\nquery Hello {\n  hello\n}\n');
  expect(await read('apps/stock/src/stock.db.spec.ts')).toContain('is mine');
  await expectSound();
  await waybill('contracts check --against HEAD~2');
  expect((await attempt('remove example orders')).stderr).toContain("none of the example's files");
});

test('a service stays while other code imports from it', async () => {
  onTestFinished(reset);
  await write({ 'test/all.spec.ts': "import '../apps/orders/src/main.js';" });
  expect(await attempt('remove service orders')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/import from apps\/orders.*\n {2}test\/all.spec.ts/),
  });
});

test('a service goes, and the check passes once a commit says that this is meant', async () => {
  await write({ '.env': 'ORDERS_URL=http://127.0.0.1:1\nLOG_LEVEL=warn\n' });
  const output = await waybill('remove service orders');

  expect(output).toContain('DELETE apps/orders\n');
  expect(output).toContain('publishes "order-placed", which is consumed by stock');
  expect(output).toContain('The database orders');
  expect(await read('.env')).toBe('LOG_LEVEL=warn\n');
  expect(filesOf(root).filter((it) => /^(apps|docker).*orders/.test(it))).toEqual([]);
  await waybill('sync --check');
  expect((await attempt('contracts check --against HEAD')).stderr).toContain('Service "orders"');
  await commit(output);
  expect(await waybill('contracts check --against HEAD~')).toMatch(/^Accepted by a commit/);
});

test('files that were saved with a byte-order mark are read, and keep it', async () => {
  onTestFinished(reset);
  const files = ['package.json', 'services.json', 'tsconfig.json', 'nest-cli.json'];
  for (const path of files) await edit(path, /^/, '\uFEFF');
  await write({ '.env': '\uFEFFSTOCK_URL=http://127.0.0.1:1\nLOG_LEVEL=warn\n' });

  await waybill('generate library money');
  await waybill('build');
  await waybill('schema --check');
  await waybill('remove service stock');

  await waybill('sync --check');
  expect(await read('.env')).toBe('\uFEFFLOG_LEVEL=warn\n');
  for (const path of files) expect(await read(path)).toMatch(/^\uFEFF\{/);
});

test('the last service goes too, broken as it is, and what Git lacks is set aside', async () => {
  await edit('apps/stock/src/app.module.ts', /$/, 'not yet written');
  const [, place] = /set aside in (.*)\./.exec(await waybill('remove service stock'));

  expect(await read(`${place}/src/app.module.ts`)).toContain('not yet written');
  expect(existsSync(join(root, 'apps/stock'))).toBe(false);
  expect(await read('services.json')).toBe('{}\n');
  await waybill('sync --check');
});
