// From a Git URL to a workspace with the sample services, and one more beside them.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { compose } from '../../apps/gateway/src/graphql/compose.js';
import { readServices } from '../../tools/workspace/services.js';
import { brokenLinks, filesOf, shell, SLOW } from './workspace.js';

vi.setConfig({ testTimeout: SLOW, hookTimeout: SLOW });

const parent = await mkdtemp(join(tmpdir(), 'waybill-test-'));
const root = join(parent, 'freight');
const $ = shell(root);
const read = (path: string) => readFile(join(root, path), 'utf8');

beforeAll(async () => {
  const outside = shell(parent);
  // A repository of the files as they are now, committed or not.
  const repository = join(parent, 'template.git');
  const git = shell('.', { GIT_DIR: repository, GIT_WORK_TREE: resolve('.') });
  await outside`git init --bare ${repository}`;
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.com commit --no-gpg-sign -m Template`;
  // To install from Git, npm packs the clone like this, and then unpacks the result.
  const { stdout } = await outside`npm pack git+${pathToFileURL(repository).href}`;
  await outside`tar -xzf ${stdout.split('\n').at(-1)!}`;
  await outside`node package/tools/bin/waybill.mjs new freight`;
});

afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

it("has the sample, and neither the template's benchmarks nor its fault runs", async () => {
  const { scripts } = JSON.parse(await read('package.json'));

  expect(readServices(root)).toEqual(readServices());
  expect(Object.keys(scripts)).toContain('simulate');
  const names = [...filesOf(root), ...Object.keys(scripts)];
  expect(names.filter((name) => /bench|chaos|^prepare$/.test(name))).toEqual([]);
  expect(brokenLinks(root)).toEqual([]);
});

it('takes a service from nest generate, whose API composes with the others', async () => {
  await $`node_modules/.bin/nest generate service order-desk`;

  const services = readServices(root);
  expect(services.at(-1)).toEqual({ name: 'order-desk', port: 4004 });
  const subgraphs = await Promise.all(
    services.map(async ({ name }) => ({ name, schema: await read(`apps/${name}/schema.graphql`) })),
  );
  expect(compose(subgraphs)).toContain('createOrderDeskItem');
});

it('passes npm test', async () => {
  const { exitCode, all } = await $({ reject: false })`npm test -- --reporter=verbose`;

  expect(exitCode, all).toBe(0);
  expect(all).toContain('apps/order-desk/src/order-desk.db.spec.ts');
  expect(all).toContain('apps/transports/src/transports.db.spec.ts');
});
