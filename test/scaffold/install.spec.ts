import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { shell } from './workspace.js';

/** Runs the check that precedes every command, with no npm on the path for it to call. */
async function checkInstall(mark: string, text = '', others = {}) {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  onTestFinished(() => rm(root, { recursive: true }));
  await cp('tools/bin', join(root, 'tools/bin'), { recursive: true });
  await mkdir(join(root, 'node_modules'));
  for (const [path, content] of Object.entries({ [mark]: text, ...others }))
    await writeFile(join(root, path), content);
  return shell(root, { PATH: '' })({ reject: false })`${process.execPath} tools/bin/install.mjs`;
}

it.for(['node_modules/.modules.yaml', 'node_modules/.yarn-integrity', 'bun.lock'])(
  'leaves the install of another package manager alone: %s',
  async (mark) => expect(await checkInstall(mark)).toMatchObject({ exitCode: 0, all: '' }),
);

it('installs again when another build of Waybill has the same version', async () => {
  const lock = (integrity: string) =>
    JSON.stringify({ packages: { 'node_modules/@app/cli': { version: '1.0.0', integrity } } });
  const check = (installed: string) =>
    checkInstall('package-lock.json', lock('new'), {
      'node_modules/.package-lock.json': lock(installed),
    });

  expect((await check('new')).all).toBe('');
  expect((await check('old')).all).toContain('Installing the dependencies');
});

it('installs again after an install that was interrupted', async () => {
  expect((await checkInstall('node_modules/half')).all).toContain('Installing the dependencies');
});
