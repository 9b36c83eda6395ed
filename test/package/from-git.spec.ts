// From a Git URL to a workspace with the sample services, and one more beside them.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readServices } from '../../tools/workspace/services.js';
import { shell } from '../scaffold/workspace.js';

const parent = await mkdtemp(join(tmpdir(), 'waybill-test-'));
const root = join(parent, 'freight');
const $ = shell(root);

beforeAll(async () => {
  const outside = shell(parent);
  // A repository of the files as they are now, committed or not.
  const repository = join(parent, 'template.git');
  const git = shell('.', { GIT_DIR: repository, GIT_WORK_TREE: resolve('.') });
  await outside`git init --bare ${repository}`;
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@example.com commit --no-gpg-sign -m Template`;
  await outside`npm install --prefix tool git+${pathToFileURL(repository).href}`;
  await outside`tool/node_modules/.bin/waybill new freight`;
});

afterAll(() => rm(parent, { recursive: true, force: true, maxRetries: 5 }));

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
