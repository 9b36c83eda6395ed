// Release 0.1.0 makes a workspace, its user works in it and runs it, and this template upgrades it.
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { appInstances } from '../../libs/cli/src/stack/layout.js';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { FIRST_RELEASE, firstRelease, releaseAt } from '../../tools/upgrade/base.mjs';
import {
  commitAll,
  gitUrlOfTemplate,
  graphqlAt,
  shell,
  tarballOfTemplate,
} from '../scaffold/workspace.js';
import { isolatedVariables } from '../../libs/cli/src/testing/servers.js';

it.each([true, false])('carries the files that the release wrote (bare: %s)', async (bare) => {
  const bytesOf = ({ render }) =>
    new Map(
      [...render({ name: 'shop', bare })].map(([path, it]) => [
        path,
        Buffer.from(it.content).toString('hex'),
      ]),
    );
  const fromHistory = await releaseAt(FIRST_RELEASE.commit);

  expect(fromHistory.release).toEqual({ ...FIRST_RELEASE, date: expect.any(String) });
  expect(bytesOf(firstRelease())).toEqual(bytesOf(fromHistory));
});

describe.each([
  { bare: true, source: 'a tarball' },
  { bare: false, source: 'a Git URL' },
])('a workspace (bare: $bare) that is upgraded from $source', async ({ bare }) => {
  const services = [...readServices(), { name: 'billing', port: 4004 }];
  const stack = await isolatedVariables(appInstances(services, 1, 0));
  const parent = stack.WAYBILL_DATA_DIR;
  const root = join(parent, 'shop');
  const $ = shell(root, stack);
  const graphql = graphqlAt(4000 + Number(stack.WAYBILL_PORT_OFFSET));
  afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

  const read = (path: string) => readFile(join(root, path), 'utf8');
  const example = async (name: string) =>
    graphql(await read('apps/billing/examples.graphql'), name);
  const items = async () => (await example('BillingItems')).billingItems.nodes;

  async function edit(path: string, pattern: RegExp, replacement: string) {
    expect(await read(path)).toMatch(pattern);
    await writeFile(join(root, path), (await read(path)).replace(pattern, replacement));
  }

  async function whileRunning(env: Record<string, string>, work: () => Promise<void>) {
    const started = shell(root, { ...stack, ...env })({ reject: false })`npm start -- --no-demo`;
    let output = '';
    started.all.on('data', (chunk) => (output += chunk));
    try {
      const isSettled = () => output.includes('/console') || started.exitCode !== null;
      await expect.poll(isSettled, { timeout: 600_000 }).toBe(true);
      expect(output).toContain('/console');
      await work();
    } finally {
      started.kill();
      await started;
    }
  }

  /** The template, too, has added to the end of this file. */
  const CONFLICTING = 'libs/platform/src/app/create-app.ts';
  const EDITED = ['tools/cli.ts', 'vitest.config.ts', ...(bare ? [] : [CONFLICTING])];
  const DELETED = ['.github', 'docs/tuning.md', 'docker/prometheus'];
  const PLAN = `mutation { planTransport(input: { reference: "Before", vehicleId: "truck-1", stops: [
    { name: "A", lat: 59, lon: 24, plannedAt: "2040-01-01T08:00:00Z" },
    { name: "B", lat: 58, lon: 26, plannedAt: "2040-01-01T12:00:00Z" }] }) { id } }`;
  let transport;

  it('is made by the release, and changed by its user', async () => {
    const release = join(parent, 'release');
    await mkdir(release);
    await shell('.')`git archive --output ${release}.tar ${FIRST_RELEASE.commit}`;
    await shell(release)`tar -xf ${release}.tar`;
    await shell(parent)`node release/tools/bin/waybill.mjs new shop ${bare ? ['--bare'] : []}`;

    await $`npm run waybill -- generate service billing`;
    await $`npm run waybill -- generate topic invoice-sent --service billing`;
    await $`npm install --save-exact slugify@1.6.5`;
    await edit('package.json', /"scripts": \{\n/, '$&    "greet": "echo hello",\n');
    await edit(
      'apps/billing/src/billing.handlers.ts',
      /@OnJob\(.*?\{\n/s,
      "$&    if (process.env.HOLD) throw new Error('Held');\n",
    );
    for (const path of EDITED) await edit(path, /$/, '\n// Our own note.\n');
    for (const path of DELETED) await rm(join(root, path), { recursive: true });
    commitAll(root);
  });

  it('stores rows, and a job that is not done', async () => {
    await whileRunning({ HOLD: '1' }, async () => {
      await example('CreateBillingItem');
      if (!bare) transport = (await graphql(PLAN)).planTransport;
      const failing = async () =>
        (await $`npm run waybill -- jobs list --service billing --state retrying`).stdout;
      await expect.poll(failing, { timeout: 120_000 }).toContain('Held');
    });
  });

  it('is upgraded by the command of the manual, and keeps what its user did', async () => {
    const TEMPLATE = await (bare ? tarballOfTemplate : gitUrlOfTemplate)(parent);
    const [line] = /^npx .* upgrade$/m.exec(await readFile('docs/upgrading.md', 'utf8'))!;
    const env = { TEMPLATE, XDG_CACHE_HOME: join(parent, 'cache'), npm_config_yes: 'true' };

    const { stdout, all, exitCode } = await shell(root, env)({ reject: false })`sh -c ${line}`;

    expect(exitCode, all).toBe(bare ? 0 : 2);
    if (!bare) {
      expect(stdout).toMatch(/Files in conflict: 1\s+libs\/platform\/src\/app\/create-app.ts\n/);
      await edit(CONFLICTING, /^<{7} workspace\n(.*?)={7}\n(.*?)>{7} template\n/ms, '$1$2');
      expect(stdout).toMatch(/could not:\s+npm run waybill -- schema\n +3/);
      await $`npm run waybill -- schema`;
    }
    for (const path of EDITED) expect(await read(path)).toContain('// Our own note.');
    expect(DELETED.filter((path) => existsSync(join(root, path)))).toEqual([]);
    expect(existsSync(join(root, 'apps/transports'))).toBe(!bare);
    expect(await read('package.json')).toContain('"greet"');
    expect(JSON.parse(await read('node_modules/slugify/package.json')).version).toBe('1.6.5');
    expect(JSON.parse(await read('waybill.json'))).toMatchObject({
      bare,
      commit: expect.any(String),
    });
  });

  it.each([
    'npx --yes npm@10.8.2 ci --dry-run --ignore-scripts',
    'npm run lint',
    'npm run typecheck',
    'npm run waybill -- schema --check',
    'npm test',
  ])('passes %s', async (line) => {
    const { exitCode, all } = await $({ reject: false })`sh -c ${line}`;
    expect(exitCode, all).toBe(0);
  });

  it('runs on what it had stored', async () => {
    await whileRunning({}, async () => {
      await example('CreateBillingItem');
      const done = { processedAt: expect.any(String) };
      await expect.poll(items, { timeout: 180_000, interval: 250 }).toMatchObject([done, done]);
      if (bare) return;
      const found = await graphql(`{ transport(id: "${transport.id}") { reference } }`);
      expect(found).toEqual({ transport: { reference: 'Before' } });
    });
  });
});
