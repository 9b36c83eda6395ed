// From a Git URL to a workspace with the sample services, and one more beside them.
import { existsSync } from 'node:fs';
import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { gitUrlOfTemplate, shell } from '../scaffold/workspace.js';
import { startRegistryProxy } from './registry-proxy.js';

const parent = await mkdtemp(join(tmpdir(), 'waybill-test-'));
const root = join(parent, 'shop');
const cache = join(parent, 'cache');
const $ = shell(root);
const registry = await startRegistryProxy();

beforeAll(async () => {
  const outside = shell(parent, { ...registry.env, XDG_CACHE_HOME: cache, npm_config_yes: 'true' });
  const [line] = /(?<=`)npx .*waybill new shop(?=`)/.exec(await readFile('README.md', 'utf8'))!;
  const url = await gitUrlOfTemplate(parent);
  await outside`sh -c ${line.replace(/<.*>/, url)}`;
});

afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

afterAll(() => registry.close());

it('has asked the registry for no name of ours', () => expect(registry.ours).toEqual([]));

it('has taken over the dependencies that npm installed to pack the template', () => {
  expect(existsSync(join(cache, 'waybill'))).toBe(true);
  expect(existsSync(join(cache, 'waybill', 'spare-node-modules'))).toBe(false);
});

it('has packages that do not name the folder in which they were built', async () => {
  const copy = join(root, 'node_modules/@app/platform/dist/cjs/copies/jose.js');
  expect(await readFile(copy, 'utf8')).not.toContain('git-clone');
});

it('takes a service from nest generate, whose API composes with the others', async () => {
  await $`node_modules/.bin/nest generate service order-desk`;

  expect(readServices(root).at(-1)).toEqual({ name: 'order-desk', port: 4004 });
  expect((await $`npm run waybill -- schema --check`).stdout).toContain('and compose');
});

it('passes npm test', async () => {
  const { exitCode, all } = await $({ reject: false })`npm test -- --reporter=verbose`;

  expect(exitCode, all).toBe(0);
  expect(all).toContain('apps/order-desk/src/order-desk.db.spec.ts');
  expect(all).toContain('apps/transports/src/transports.db.spec.ts');
});

it('takes code from Nest 11, with the options of docs/existing-app.md', async () => {
  const [options] = /^\{ "module".*/m.exec(await readFile('docs/existing-app.md', 'utf8'))!;
  const tsconfig = JSON.parse(await readFile(join(root, 'tsconfig.json'), 'utf8'));
  Object.assign(tsconfig.compilerOptions, JSON.parse(options));
  tsconfig.compilerOptions.paths['src/*'] = ['./apps/order-desk/src/*'];
  await writeFile(join(root, 'tsconfig.json'), JSON.stringify(tsconfig));
  const source = join(root, 'apps/order-desk/src');
  await appendFile(join(source, 'main.ts'), "export * from 'src/terms';");
  await writeFile(
    join(source, 'terms.ts'),
    `export { migrations } from './migrations';
     export class Terms { days: number; folder = (): string => __dirname }`,
  );

  await $`npm run typecheck`;
  await $`npm run build`;
  const { all } = await $({ reject: false })`node_modules/.bin/oxlint apps/order-desk`;
  expect(all).toContain('Use import.meta.url');
});
