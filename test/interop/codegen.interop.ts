// The manual's recipe for typed queries, with the real graphql-codegen on the sample's API.
import { createTestSystem } from '@app/platform/testing';
import { execa, execaNode } from 'execa';
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { AppModule as eta } from '../../apps/eta/src/app.module.js';
import { AppModule as telemetry } from '../../apps/telemetry/src/app.module.js';
import { AppModule as transports } from '../../apps/transports/src/app.module.js';
import { fillOnce, userCache } from '../../libs/cli/src/stack/cache.js';

const PACKAGES = [
  '@graphql-codegen/cli@7.4.6',
  '@graphql-typed-document-node/core@3',
  'graphql@16',
  'typescript@6.0',
];
const installed = join(userCache(), 'graphql-codegen-7.4.6');
const TSC = 'tsc --noEmit --strict --skipLibCheck --module preserve'.split(' ');

let cwd: string;
const run = (file: string, ...args: string[]) =>
  execa(file, args, { cwd, preferLocal: true, env: { NODE_OPTIONS: '', NODE_ENV: '' } });
const generated = () => readFile(join(cwd, 'src/gql/graphql.ts'), 'utf8');

async function edit(path: string, from: string, to: string) {
  const text = await readFile(join(cwd, path), 'utf8');
  await writeFile(join(cwd, path), text.replace(from, to));
  onTestFinished(() => writeFile(join(cwd, path), text));
}

beforeAll(async () => {
  await fillOnce(installed, async (draft) => {
    await execa('npm', ['install', '--prefix', draft, '--no-audit', '--no-fund', ...PACKAGES]);
  });
  cwd = await mkdtemp(join(tmpdir(), 'waybill-front-end-'));
  await cp(join(import.meta.dirname, 'front-end'), cwd, { recursive: true });
  await symlink(join(installed, 'node_modules'), join(cwd, 'node_modules'));
  const api = join(cwd, 'api.graphql');
  await execaNode('libs/cli/bin/waybill.js', ['schema', '--check', '--api', api], {
    nodeOptions: [],
  });
  await run('graphql-codegen');
});
afterAll(() => rm(cwd, { recursive: true, force: true }));

test('a query across services is typed, and a wrong use of its result does not compile', async () => {
  await run(...TSC, 'src/arrival.ts');
  await edit('src/arrival.ts', 'transport.reference', 'transport.status');
  await expect(run(...TSC, 'src/arrival.ts')).rejects.toThrow("Property 'status' does not exist");
});

test('a field that the API lacks fails the generator', async () => {
  await edit('src/arrival.ts', 'reference\n', 'colour\n');
  await expect(run('graphql-codegen')).rejects.toThrow(/Cannot query field .*colour/);
});

test('a running gateway gives the same types as the file', async () => {
  const system = await createTestSystem({ eta, telemetry, transports });
  onTestFinished(() => system.close());
  const { url } = await system.fetch('/graphql', { json: { query: '{ __typename }' } });
  const fromFile = await generated();
  await rm(join(cwd, 'src/gql'), { recursive: true });
  await edit('codegen.ts', 'api.graphql', url);
  await run('graphql-codegen');
  expect(await generated()).toBe(fromFile);
});
