// The other tests here expect the proxy to find nothing, so this one shows that it can find.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { shell } from '../scaffold/workspace.js';
import { startRegistryProxy } from './registry-proxy.js';

it('passes other packages on, and notices a name of ours in a look-up and in an audit', async () => {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  const proxy = await startRegistryProxy();
  onTestFinished(async () => {
    await proxy.close();
    await rm(root, { recursive: true });
  });
  const $ = shell(root, proxy.env);
  await mkdir(join(root, 'own'));
  await writeFile(join(root, 'own/package.json'), '{ "name": "@app/own", "version": "1.0.0" }');
  await writeFile(join(root, 'package.json'), '{}');

  await $`npm install --install-links ./own ms`;
  await $({ reject: false })`npm view @app/own`;

  expect(proxy.requests).toContainEqual(expect.stringMatching(/^GET .*\/ms$/));
  expect(proxy.ours).toEqual([
    expect.stringMatching(/^POST .*advisories\/bulk: @app\/own$/),
    expect.stringMatching(/^GET .*: @app\/own$/),
  ]);
});
