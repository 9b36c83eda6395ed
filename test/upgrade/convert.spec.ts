// Release 0.2.0 makes a workspace, its user works in it and runs it, and this release converts it.
// The next release then swaps its packages.
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { appInstances } from '../../libs/cli/src/stack/layout.js';
import { isolatedVariables } from '../../libs/cli/src/testing/servers.js';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { writeFiles } from '../../tools/shared/files.mjs';
import {
  commitAll,
  gitUrlOfTemplate,
  graphqlAt,
  shell,
  tarballOfTemplate,
} from '../scaffold/workspace.js';

const LAST_COPY = 'b77b114';

const PLAN = `mutation { planTransport(input: { reference: "Before", vehicleId: "truck-1", stops: [
  { name: "A", lat: 59, lon: 24, plannedAt: "2040-01-01T08:00:00Z" },
  { name: "B", lat: 58, lon: 26, plannedAt: "2040-01-01T12:00:00Z" }] }) { id } }`;

const OWN_TEST = `import { sharedStack } from '../support/stack.js';

it('has a gateway', async () => {
  const { gatewayUrl } = await sharedStack();
  expect((await fetch(\`\${gatewayUrl}/console\`)).ok).toBe(true);
});
`;

/** What npm has asked the registry of the scope @app for. */
const asked: unknown[] = [];
const registry = createServer((request, response) => {
  asked.push(request.url);
  response.writeHead(404).end();
}).listen(0, '127.0.0.1');
await once(registry, 'listening');
afterAll(() => void registry.close());

describe.each([
  { bare: true, source: 'a tarball' },
  { bare: false, source: 'a Git URL' },
])('a workspace (bare: $bare) that is converted from $source', async ({ bare }) => {
  const services = [...readServices(), { name: 'billing', port: 4004 }];
  const stack = await isolatedVariables(appInstances(services, 1, 0));
  const parent = stack.WAYBILL_DATA_DIR;
  const root = join(parent, 'shop');
  // The stack keeps its data in the workspace, where the conversion must leave it.
  const env = { WAYBILL_PORT_OFFSET: stack.WAYBILL_PORT_OFFSET };
  const $ = shell(root, env);
  const graphql = graphqlAt(4000 + Number(stack.WAYBILL_PORT_OFFSET));
  afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

  const read = (path: string) => readFile(join(root, path), 'utf8');
  const write = (path: string, content: string | Buffer) => writeFiles(root, [[path, { content }]]);
  const example = async (name: string) =>
    graphql(await read('apps/billing/examples.graphql'), name);
  const items = async () => (await example('BillingItems')).billingItems.nodes;

  async function edit(path: string, pattern: RegExp, replacement: string, folder = root) {
    const text = await readFile(join(folder, path), 'utf8');
    expect(text).toMatch(pattern);
    await writeFile(join(folder, path), text.replace(pattern, replacement));
  }

  async function whileRunning(more: Record<string, string>, work: () => Promise<void>) {
    const started = shell(root, { ...env, ...more })({ reject: false })`npm start -- --no-demo`;
    let output = '';
    started.all.on('data', (chunk) => (output += chunk));
    try {
      const isSettled = () => output.includes('/console') || started.exitCode !== null;
      await expect.poll(isSettled, { timeout: 600_000 }).toBe(true);
      expect(output, output).toContain('/console');
      await work();
    } finally {
      started.kill();
      await started;
    }
  }

  async function editCopiedCode() {
    await edit('libs/platform/src/app/create-app.ts', /$/, '// Our own note.\n');
    await edit('apps/gateway/src/limits/limits.ts', /aliases: 100/, 'aliases: 1');
    await edit('tools/generate/templates/job/{{file}}.job.ts.template', /^/, '// Our own job.\n');
    await edit('docker/compose.yaml', /$/, '# Our own line.\n');
    write('apps/gateway/console/logo.png', Buffer.of(137, 0, 255));
    write('libs/platform/.env', 'SECRET=1\n');
    write('test/e2e/own.spec.ts', OWN_TEST);
  }

  async function editSample() {
    await edit('apps/transports/src/transports.service.ts', /$/, '// Our own note.\n');
    await $`npm run waybill -- migration generate telemetry --empty`;
    const folder = 'apps/telemetry/src/migrations';
    const name = readdirSync(join(root, folder)).find((it) => it.includes('update-tables'));
    await edit(`${folder}/${name}`, /throw .*/, "await _runner.query('CREATE SCHEMA own');");
  }

  let transport;
  let TEMPLATE: string;
  beforeAll(async () => {
    TEMPLATE = await (bare ? tarballOfTemplate : gitUrlOfTemplate)(parent);
  });

  it('is made by 0.2.0, and changed by its user', async () => {
    const release = join(parent, 'release');
    await mkdir(release);
    await shell('.')`git archive --output ${release}.tar ${LAST_COPY}`;
    await shell(release)`tar -xf ${release}.tar`;
    await shell(parent)`node release/tools/bin/waybill.mjs new shop ${bare ? ['--bare'] : []}`;

    await $`npm run waybill -- generate service billing`;
    await $`npm run waybill -- generate library money`;
    await $`npm install --save-exact slugify@1.6.5`;
    await edit('package.json', /"scripts": \{\n/, '$&    "greet": "echo hello",\n');
    await edit('tsconfig.json', /"paths"/, '// Our own libraries.\n    $&');
    await edit('.oxlintrc.json', /"eqeqeq"/, '"no-alert": "error",\n    $&');
    await edit(
      'apps/billing/src/billing.handlers.ts',
      /@OnJob\(.*?\{\n/s,
      "$&    if (process.env.HOLD) throw new Error('Held');\n",
    );
    const { port } = registry.address() as AddressInfo;
    await edit('.npmrc', /$/, `@app:registry=http://127.0.0.1:${port}\n`);
    await rm(join(root, '.github'), { recursive: true });
    await (bare ? editCopiedCode() : editSample());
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

  it('is converted by the command of the manual, and keeps what its user did', async () => {
    const [line] = /^npx .* upgrade$/m.exec(await readFile('docs/workspace.md', 'utf8'))!;
    const npx = {
      WAYBILL: TEMPLATE,
      XDG_CACHE_HOME: join(parent, 'cache'),
      npm_config_yes: 'true',
    };

    const { stdout, all, exitCode } = await shell(root, npx)({ reject: false })`sh -c ${line}`;

    expect(exitCode, all).toBe(bare ? 2 : 0);
    expect(stdout).not.toContain('could not');
    expect(stdout).toMatch(/steps that 0\.3\.0 needs.*Stop every instance/s);
    const gone = ['tools', 'docs', 'test/support', 'libs/platform/src', 'waybill.base', '.github'];
    expect(gone.filter((path) => existsSync(join(root, path)))).toEqual([]);
    expect(await read('package.json')).toContain('"greet"');
    expect(await read('tsconfig.json')).toMatch(/Our own libraries.*@app\/money/s);
    expect(await read('.oxlintrc.json')).toContain('no-alert');
    expect(JSON.parse(await read('node_modules/slugify/package.json')).version).toBe('1.6.5');
    expect(existsSync(join(root, 'apps/transports'))).toBe(!bare);
    if (bare) {
      expect((await read('waybill-edits.patch')).match(/(?<=^diff --git \w\/)\S+/gm)).toEqual([
        'apps/gateway/console/logo.png',
        'apps/gateway/src/limits/limits.ts',
        'docker/compose.yaml',
        'libs/platform/src/app/create-app.ts',
        'tools/generate/templates/job/{{file}}.job.ts.template',
      ]);
      expect(await read('libs/platform/.env')).toBe('SECRET=1\n');
      await $`npm run waybill -- generate job remind --service billing`;
      expect(await read('apps/billing/src/remind.job.ts')).toContain('// Our own job.');
    } else {
      expect(await read('apps/transports/src/transports.service.ts')).toMatch(
        /Overdue.*Our own note/s,
      );
    }
    commitAll(root);
  });

  it.each([
    'npx --yes npm@10.8.2 ci --dry-run --ignore-scripts',
    'npm run lint',
    'npm run typecheck',
    'npm run waybill -- schema --check',
    'npm run waybill -- contracts check --against HEAD~',
    'npm test',
  ])('passes %s', async (line) => {
    const { exitCode, all } = await shell(root)({ reject: false })`sh -c ${line}`;
    expect(exitCode, all).toBe(0);
  });

  it.runIf(bare)(
    'takes the next release from a clone, and only what is committed there',
    async () => {
      const clone = join(parent, 'template');
      for (const folder of ['.', 'libs/platform', 'libs/gateway', 'libs/cli']) {
        await edit(
          `${folder}/package.json`,
          /("version"|"@app\/\w+"): "[\d.]+"/g,
          '$1: "9.0.0"',
          clone,
        );
      }
      await edit(
        'CHANGELOG.md',
        /^## /m,
        '## 9.0.0\n\n### To upgrade\n\n- Take a bow.\n\n## ',
        clone,
      );
      commitAll(clone);
      await edit('CHANGELOG.md', /a bow/, 'nothing', clone);
      const upgrade = () => $`node ${clone}/tools/bin/waybill.mjs upgrade`;

      const { all } = await upgrade();

      expect(all).toMatch(/not committed are left out.*Take a bow/s);
      const tarballs = readdirSync(join(root, 'vendor')).filter((it) => it.endsWith('.tgz'));
      expect(tarballs).toEqual(Array(3).fill(expect.stringContaining('-9.0.0-')));
      for (const name of ['platform', 'gateway', 'cli']) {
        expect(await read(`node_modules/@app/${name}/package.json`)).toContain(
          '"version": "9.0.0"',
        );
      }
      await $`npx --yes npm@10.8.2 ci --dry-run --ignore-scripts`;
      commitAll(root);
      expect((await upgrade()).stdout).toContain('up to date');
    },
  );

  it('runs on what it had stored', async () => {
    await whileRunning({}, async () => {
      await example('CreateBillingItem');
      const done = { processedAt: expect.any(String) };
      await expect.poll(items, { timeout: 180_000, interval: 250 }).toMatchObject([done, done]);
      if (bare) {
        await expect(graphql('{ a: __typename b: __typename }')).rejects.toThrow('limit of 1 ');
        return;
      }
      const found = await graphql(`{ transport(id: "${transport.id}") { reference } }`);
      expect(found).toEqual({ transport: { reference: 'Before' } });
      await $`npm run simulate -- --transports 3 --seconds 10 --faults`;
    });
  });

  it("has looked up none of Waybill's names", () => expect(asked).toEqual([]));
});
