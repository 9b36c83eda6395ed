// What `waybill new` writes without --bare. test/package installs such a workspace and runs it.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { compose } from '../../apps/gateway/src/graphql/compose.js';
import { plan } from '../../tools/generate/generators.js';
import { readTemplate } from '../../tools/new/template.mjs';
import { workspaceFiles } from '../../tools/new/workspace.mjs';
import { readServices, schemaPath } from '../../tools/workspace/services.js';
import { brokenLinks } from './workspace.js';

it("has the sample, and neither the template's benchmarks nor its fault runs", async () => {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  onTestFinished(() => rm(root, { recursive: true }));
  const files = workspaceFiles(readTemplate(), { name: 'freight', bare: false });
  for (const [path, { content }] of files) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  const { scripts } = JSON.parse(String(files.get('package.json')!.content));

  expect(readServices(root)).toEqual(readServices());
  expect(Object.keys(scripts)).toContain('simulate');
  const names = [...files.keys(), ...Object.keys(scripts)];
  expect(names.filter((name) => /bench|chaos|test.package|^prepare$/.test(name))).toEqual([]);
  expect(brokenLinks(root)).toEqual([]);
});

it("takes one more service, whose API composes with the sample's", async () => {
  const { changes } = await plan('service', 'order-desk', {});

  const services = JSON.parse(changes.read('services.json'));
  expect(services['order-desk']).toEqual({ port: 4004 });
  const subgraphs = Object.keys(services).map((name) => ({
    name,
    schema: changes.read(schemaPath(name)),
  }));
  expect(compose(subgraphs)).toContain('createOrderDeskItem');
});
