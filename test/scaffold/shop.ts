// The first steps of docs/first-service.md, from the packed template to the generated services.
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { appInstances } from '../../libs/cli/src/stack/layout.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { isolatedVariables } from '../../libs/cli/src/testing/servers.js';
import {
  brokenLinks,
  contentsOf,
  filesOf,
  shell,
  tarballOfTemplate,
  UNCOMMITTED,
} from './workspace.js';

const SERVICES = [
  { name: 'orders', port: 4001 },
  { name: 'payments', port: 4002 },
];

export const stack = await isolatedVariables(appInstances(SERVICES, 1, 0));
export const parent = stack.WAYBILL_DATA_DIR;
export const root = join(parent, 'My Shop');
export const paymentPort = await freePort();
export const $ = shell(root, { ...stack, PAYMENT_SERVER: `http://127.0.0.1:${paymentPort}` });

export const waybill = async (line: string) =>
  (await $`node_modules/.bin/waybill ${line.split(' ')}`).all;
const nest = (line: string) => $`node_modules/.bin/nest generate ${line.split(' ')}`;
export const read = (path: string) => readFile(join(root, path), 'utf8');

const GIT_USER = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Test'],
    [`GIT_${role}_EMAIL`, 'test@example.com'],
  ]),
);

/** Declares the steps as tests. `env` is added to the variables of `waybill new`. */
export function generateShop(env: Record<string, string> = {}) {
  beforeAll(async () => {
    const outside = shell(parent);
    const tarball = await tarballOfTemplate(parent);
    // `new` needs none of the package's dependencies, so unpacking it is as good as installing it.
    await outside`tar -xzf ${tarball}`;
    await outside({
      env: { ...GIT_USER, ...env },
    })`package/tools/bin/waybill.mjs new ${'My Shop'} --bare`;
  });

  afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

  it('has its own name, what npm leaves out of a package, and no sample', async () => {
    expect(JSON.parse(await read('package.json')).name).toBe('my-shop');
    expect(await read('docker/compose.yaml')).toContain('name: my-shop');
    expect(JSON.parse(await read('vendor/waybill.json'))).toHaveProperty('commit');
    expect(await read('.gitignore')).toContain('.env');
    expect(filesOf(root).filter((path) => /transports|simulator|bench|chaos/.test(path))).toEqual(
      [],
    );
    expect(brokenLinks(root)).toEqual([]);
  });

  it('is one commit of at most 40 files, with no test and none of our code', async () => {
    const { stdout: files } = await $({ lines: true })`git ls-tree -r --name-only HEAD`;

    expect((await $`git status --porcelain`).stdout).toBe('');
    expect(files.length).toBeLessThanOrEqual(40);
    expect(files.filter((path) => path.endsWith('.tgz'))).toHaveLength(3);
    expect(files.filter((path) => path.endsWith('.ts'))).toEqual([
      'apps/gateway/src/main.ts',
      'libs/contracts/src/index.ts',
      'vitest.config.ts',
    ]);
  });

  it('has only what was committed in the clone that was packed', async () => {
    for (const file of [
      'apps/gateway/src/main.ts',
      'node_modules/@app/platform/src/jobs/index.ts',
    ]) {
      expect(await read(file)).not.toContain(UNCOMMITTED);
    }
  });

  it("has the manual, which names no file that only Waybill's repository has", () => {
    const cli = join(root, 'node_modules/@app/cli');
    const manual = [...contentsOf(join(cli, 'docs'))].filter(([path]) => path.endsWith('.md'));

    expect(brokenLinks(cli)).toEqual([]);
    expect(manual.map(([path]) => path)).toContain('jobs.md');
    const named = manual.flatMap(
      ([, text]) => text.match(/(?<![\w./-])(test|tools)\/[\w./-]+\.\w+/g) ?? [],
    );
    expect(named).toEqual([]);
  });

  it('changes no file in a dry run', async () => {
    const before = contentsOf(root);

    const output = await waybill('generate service orders --dry-run');

    expect(output).toContain('CREATE apps/orders/src/main.ts');
    expect(output).toMatch(/^\+ +"orders": \{ "port": 4001 \}/m);
    expect(contentsOf(root)).toEqual(before);
  });

  it("prefers the workspace's own template", async () => {
    const own = join(root, 'templates/waybill/library/src');
    await mkdir(own, { recursive: true });
    await writeFile(join(own, '{{name}}.mine.ts.template'), '');

    const output = await waybill('generate library money --dry-run');

    expect(output.match(/(?<=CREATE ).*/g)).toEqual(['libs/money/src/money.mine.ts']);
    await rm(join(root, 'templates'), { recursive: true });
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
}
