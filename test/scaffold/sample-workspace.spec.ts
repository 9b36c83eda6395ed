// What `waybill new` writes without --bare. test/package installs such a workspace and runs it.
import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { compose } from '../../libs/gateway/src/graphql/compose.js';
import { plan } from '../../libs/cli/src/generate/generators.js';
import { nonNullRootFields } from '../../libs/cli/src/schema/root-fields.js';
import { readFiles, writeFiles } from '../../tools/shared/files.mjs';
import { workspaceFiles } from '../../tools/new/workspace.mjs';
import { readServices, schemaPath } from '../../libs/cli/src/workspace/services.js';

it("has the sample, and neither the template's benchmarks nor its fault runs", async () => {
  const root = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  onTestFinished(() => rm(root, { recursive: true }));
  const tarballs = new Map(['platform', 'gateway', 'cli'].map((it) => [`@app/${it}`, 'LICENSE']));
  const release = { record: { version: '1.0.0' }, tarballs, template: readFiles('.') };
  const files = workspaceFiles(release, { name: 'freight', bare: false });
  writeFiles(root, files);
  const { scripts, devDependencies } = JSON.parse(String(files.get('package.json')!.content));

  expect(readServices(root)).toEqual(readServices());
  expect(Object.keys(scripts)).toContain('simulate');
  const names = [...files.keys(), ...Object.keys(scripts)];
  expect(names.filter((name) => /bench|chaos|test.package|^prepare$/.test(name))).toEqual([]);
  // `npm install class-validator` would leave it a development dependency, which the image lacks.
  expect(Object.keys(devDependencies).filter((name) => /class-|helmet|swagger/.test(name))).toEqual(
    [],
  );
  const wanted = JSON.parse(readFileSync('tools/new/files/package.json.template', 'utf8'));
  expect(Object.keys(devDependencies)).toEqual(wanted.devDependencies);
});

it("takes one more service, whose API composes with the sample's", async () => {
  vi.stubEnv('WAYBILL_PORT_OFFSET', '1000');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { changes, next } = await plan('service', 'order-desk', {});

  expect(next).toContain('port 5004');
  const services = JSON.parse(changes.read('services.json'));
  expect(services['order-desk']).toEqual({ port: 4004 });
  const subgraphs = Object.keys(services).map((name) => ({
    name,
    schema: changes.read(schemaPath(name)),
  }));
  expect(compose(subgraphs)).toContain('createOrderDeskItem');
  expect(nonNullRootFields(subgraphs.map(({ schema }) => schema))).toEqual([]);
  const resolver = changes.read('apps/order-desk/src/order-desk.resolver.ts');
  expect(resolver).toMatch(/Needs the scope `order-desk:write`[^@]+@Scopes\('order-desk:write'\)/);
});

it.each([
  ['OrderCreated', 'order-created', 'OrderCreated'],
  ['CRM.SMSSent__v2', 'crm-sms-sent-v2', 'CrmSmsSentV2'],
  ['_3ds.', 'topic-3ds', 'Topic3ds'],
  ['error', 'error-topic', 'ErrorTopic'],
  ['index', 'index-topic', 'IndexTopic'],
  ['a'.repeat(249), 'a'.repeat(200), `A${'a'.repeat(199)}`],
])('takes the topic %s', async (topic, file, constant) => {
  const { changes } = await plan('topic', topic, { service: 'eta' });

  expect(changes.read(`libs/contracts/src/${file}.ts`)).toContain(
    `export const ${constant} = defineTopic('${topic}'`,
  );
  expect(await changes.describe()).toContain('UPDATE apps/eta/src/app.module.ts');
});
