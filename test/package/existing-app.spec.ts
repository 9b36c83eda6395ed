// `waybill init` in projects that Nest's own CLI has made, by the steps of docs/existing-app.md.
import { SignJWT } from 'jose';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { contentsOf, gitUrlOfTemplate, shell, tarballOfTemplate } from '../scaffold/workspace.js';
import { openBrowser } from '../support/browser.js';
import { startServers } from '../support/global-setup.js';
import { outsider } from '../guarantees/kafka/support.js';
import { lockedVersions, newNestProject, withNpm10, writeApp } from './nest-project.js';
import { startRegistryProxy } from './registry-proxy.js';

const AUTH = {
  AUTH_SECRET: 'a secret of thirty-two characters',
  AUTH_ISSUER: 'a',
  AUTH_AUDIENCE: 'a',
};
const token = await new SignJWT({ scope: 'ops', sub: 'ada', iss: 'a', aud: 'a' })
  .setProtectedHeader({ alg: 'HS256' })
  .setExpirationTime('4h')
  .sign(Buffer.from(AUTH.AUTH_SECRET));

const parent = await mkdtemp(join(tmpdir(), 'waybill-test-'));
const registry = await startRegistryProxy();
const npm10 = await withNpm10(parent);

const memo = <T>(make: () => T) => {
  let made: T;
  return () => (made ??= make());
};
const stock = {
  11: memo(() => newNestProject(parent, 11, npm10)),
  12: memo(() => newNestProject(parent, 12, npm10)),
};
const sources = {
  tarball: memo(() => tarballOfTemplate(parent)),
  'Git URL': memo(async () => {
    await mkdir(join(parent, 'git'));
    return gitUrlOfTemplate(join(parent, 'git'));
  }),
};

beforeAll(startServers);
afterAll(async () => {
  await registry.close();
  await rm(parent, { recursive: true, force: true, maxRetries: 5 });
});

describe.each([
  { nest: 11, typeorm: '0.3', from: 'tarball' },
  { nest: 12, typeorm: '1', from: 'tarball' },
  { nest: 11, typeorm: '0.3', from: 'Git URL' },
] as const)('Nest $nest from a $from', ({ nest, typeorm, from }) => {
  const id = randomBytes(4).toString('hex');
  const root = join(parent, id);
  const [orders, prefix] = [`orders-${id}`, `test-${id}.`];
  const $ = shell(root, { ...npm10, ...registry.env, XDG_CACHE_HOME: join(parent, 'cache') });
  let settings: Record<string, string>;
  let kafka: ReturnType<typeof outsider>;
  let before: { files: Map<string, string>; versions: Record<string, string> };
  let printed: string;

  const order = (key: string, cents: number) =>
    kafka.send(orders, [{ key, value: JSON.stringify({ id: key, cents }) }]);

  async function passes(line: string, env = {}) {
    const { exitCode, all } = await $({ env, reject: false })`${line.split(' ')}`;
    expect(exitCode, all).toBe(0);
    return all;
  }

  async function start(env = {}) {
    const PORT = String(await freePort());
    const app = $({ env: { ...settings, ...env, PORT }, reject: false })`node dist/main.js`;
    const stop = () => (app.kill(), app);
    onTestFinished(async () => {
      await stop();
    });
    let output = '';
    app.all.on('data', (chunk) => (output += chunk));
    const url = `http://127.0.0.1:${PORT}`;
    const health = () =>
      fetch(`${url}/health/ready`).then(
        (it) => it.text(),
        () => output,
      );
    await expect.poll(health, { timeout: 180_000, interval: 500 }).toContain('"status":"ok"');
    return url;
  }

  beforeAll(async () => {
    await shell(parent)`cp -a ${await stock[nest]()} ${root}`;
    before = { files: contentsOf(root), versions: await lockedVersions(root) };
    printed = (await $`npx --no-audit --package ${await sources[from]()} waybill init`).stdout;

    const database = await createTestDatabase();
    const { KAFKA_BROKERS } = process.env;
    settings = { DATABASE_URL: database.url, KAFKA_BROKERS: KAFKA_BROKERS!, KAFKA_PREFIX: prefix };
    kafka = outsider();
    return database.drop;
  }, 1_800_000);

  it('adds what the library needs, and changes no source file and no version', async () => {
    const files = contentsOf(root);
    const versions = await lockedVersions(root);
    const added = Object.keys(versions).filter((path) => !(path in before.versions));

    expect([...files.keys()].filter((it) => files.get(it) !== before.files.get(it)).sort()).toEqual(
      [
        '.npmrc',
        'package-lock.json',
        'package.json',
        expect.stringMatching(/^vendor\/app-cli-/),
        expect.stringMatching(/^vendor\/app-platform-/),
        'vendor/waybill.json',
      ],
    );
    expect(versions).toMatchObject(before.versions);
    expect(versions['node_modules/typeorm']).toMatch(new RegExp(`^${typeorm}\\.`));
    expect(versions['node_modules/@nestjs/microservices']).toMatch(new RegExp(`^${nest}\\.`));
    expect(added.filter((it) => /graphql|apollo|rspack|vitest|avsc|protobuf|ajv/.test(it))).toEqual(
      [],
    );
    expect(printed).toContain('await attachService(app);');
  });

  it('builds, with declarations', async () => {
    await writeApp(root, orders);
    await passes('npm run build');
  });

  it.runIf(nest === 11 && from === 'tarball')("compiles with older projects' module option", () =>
    passes(
      'node_modules/.bin/tsc -p tsconfig.build.json --module commonjs --moduleResolution node10 ' +
        '--resolvePackageJsonExports null --outDir dist/older',
    ),
  );

  it("tests a handler with the test kit, beside Nest's own test", async () => {
    expect(await passes('npm run waybill -- test -- npm test')).toMatch(/Tests:? +3 passed/);
  });

  it("passes Nest's end-to-end test, and checks tokens and unpacks zstd in the test runner", async () => {
    await kafka.createTopic(orders, 1, { 'compression.type': 'zstd' });
    await order('packed', 1);
    // One at a time, since both make the app's table. A busy machine takes long to boot an app.
    const options =
      nest === 11
        ? '--runInBand --testTimeout=120000'
        : '--no-file-parallelism --hookTimeout=120000';
    const env = { ...settings, ...AUTH, API_TOKEN: token };
    expect(await passes(`npm run test:e2e -- ${options}`, env)).toMatch(/Tests:? +2 passed/);
  });

  it('handles a message, runs a job and publishes', async () => {
    const url = await start();
    await order('o1', 1200);
    const invoices = await kafka.read(`${prefix}invoices`);

    await expect
      .poll(() => invoices.map(({ value }) => JSON.parse(value)))
      .toContainEqual({ id: 'o1', cents: 1200 });
    expect(await (await fetch(url)).text()).toBe('Hello World!');
    const { stderr } = await $({ reject: false })`npm run waybill -- jobs list --url ${url}`;
    expect(stderr).toContain('/ops is off until authentication is set up');
  });

  it.runIf(nest === 11 && from === 'tarball')(
    "takes the operator's commands, and shows its console",
    async () => {
      const url = await start(AUTH);
      const waybill = async (line: string) => {
        const args = `${line} --url ${url} --token ${token} --json`.split(' ');
        return JSON.parse((await $`npm run --silent waybill -- ${args}`).stdout);
      };
      await order('bad', -1);
      await expect
        .poll(() => waybill('jobs list --state blocked'))
        .toMatchObject([{ service: 'billing', group: 'bad' }]);

      const served = $({ reject: false })`node_modules/.bin/waybill console --url ${url}`;
      const listening = once(served.stdout, 'data');
      const { page, problems, close } = await openBrowser();
      onTestFinished(async () => {
        served.kill();
        await Promise.all([served, close()]);
      });
      await page.goto(`${/http:\S+\/console/.exec(String(await listening))![0]}#failures`);
      await page.getByLabel('Paste an access token').fill(token);
      await page.keyboard.press('Enter');
      await page.getByText('An invoice cannot be negative').first().waitFor();
      expect(problems).toEqual([]);

      expect(await waybill('erase --group bad --yes')).toMatchObject({ services: [{ jobs: 1 }] });
      expect(await waybill('doctor')).toMatchObject([{ status: 'ok' }, { status: 'ok' }, {}]);
      expect(await waybill('tune')).toMatchObject([{ topic: orders }]);
      expect(await waybill('profile billing --seconds 1')).toHaveProperty('hottest');
      expect(await waybill(`reconsume billing ${orders} --from 4h`)).toMatchObject({ done: true });
    },
  );

  it('has told the registry no name of ours, in a later install either', async () => {
    await passes('npm install');
    await passes('npm ci --dry-run');

    expect(registry.requests).toContainEqual(expect.stringMatching(/\/typeorm$/));
    expect(registry.ours).toEqual([]);
  });
});
