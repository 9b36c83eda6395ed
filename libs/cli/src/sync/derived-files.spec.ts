import { readFileSync } from 'node:fs';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, resolveConfig } from 'prettier';
import { expect, it, onTestFinished } from 'vitest';
import { checkDerivedFiles, derivedFiles, writeDerivedFiles } from './derived-files.js';
import { readWorkspace } from '../workspace/workspace.js';

it.each([...derivedFiles(readWorkspace())])('%s follows from services.json', (path, text) => {
  expect(readFileSync(path, 'utf8'), 'Run `npm run waybill -- sync`').toBe(text);
});

it.each([[[]], [[{ name: 'order-desk', port: 4001 }]]])(
  'writes files that pass the format check, for the services %j',
  async (services) => {
    for (const [path, text] of derivedFiles({ name: 'shop', services, hasSimulator: false })) {
      // Prettier has no parser for these.
      if (path.endsWith('.env')) continue;
      expect(await check(text, { ...(await resolveConfig(path)), filepath: path }), path).toBe(
        true,
      );
    }
  },
);

it('removes the manifest of a service that is gone, but no file that a person wrote', async () => {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  onTestFinished(() => rm(root, { recursive: true }));
  await writeFile(join(root, 'package.json'), '\uFEFF{ "name": "@Acme/my_shop" }');
  await writeFile(join(root, 'services.json'), '{ "billing": { "port": 4001 } }');
  await writeDerivedFiles(root);
  await writeFile(join(root, 'docker/k8s/apps/ingress.yaml'), 'kind: Ingress');

  await writeFile(join(root, 'services.json'), '{}');
  expect(() => checkDerivedFiles(root)).toThrow(/Out of date: .*docker\/compose.yaml/);
  await writeDerivedFiles(root);
  checkDerivedFiles(root);

  expect(await readdir(join(root, 'docker/k8s/apps'))).toEqual(['gateway.yaml', 'ingress.yaml']);
  expect(readFileSync(join(root, 'docker/compose.yaml'), 'utf8')).toContain('name: acme-my-shop');
  expect(await writeDerivedFiles(root)).toEqual([]);
});

it.each(['{}', '{ "name": "магазин" }'])('asks for a name if package.json is %s', async (text) => {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  onTestFinished(() => rm(root, { recursive: true }));
  await writeFile(join(root, 'package.json'), text);
  expect(() => readWorkspace(root)).toThrow('package.json needs a "name"');
});

it("keeps the user's options and libraries in nest-cli.json, and drops a service that is gone", () => {
  const assets = ['templates'];
  const money = { type: 'library', root: 'libs/money' };
  const nestCli = JSON.stringify({
    generateOptions: { spec: false },
    compilerOptions: { assets },
    projects: { money, billing: { compilerOptions: { assets } }, gone: { type: 'application' } },
  });
  const services = [{ name: 'billing', port: 4001 }];

  const files = derivedFiles({ name: 'shop', services, hasSimulator: false, nestCli });

  const synced = JSON.parse(files.get('nest-cli.json')!);
  expect(synced).toMatchObject({
    generateOptions: { spec: false },
    compilerOptions: { assets },
    projects: { money, billing: { root: 'apps/billing', compilerOptions: { assets } } },
  });
  expect(synced.projects).not.toHaveProperty('gone');
});
