// `waybill contracts`, in a workspace that lies in a subfolder of its repository.
import { Parser } from '@asyncapi/parser';
import { execa } from 'execa';
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { check as isFormatted } from 'prettier';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runWaybill } from '../stack/workspace-copy.js';

const contracts = (fields: string) => `
  import { defineExternalTopic, defineTopic, int64, isoDate } from '@app/platform/topic';
  import { z } from 'zod';
  const part = z.object({ name: z.string(), get parts() { return z.array(part); } });
  const schema = z.object({ id: int64, at: isoDate, part, pair: z.tuple([z.int(), z.int()]), ${fields} });
  export const Orders = defineTopic('shop.orders', { schema, key: (it) => String(it.id) });
  export const Parts = defineExternalTopic('parts', { schema: part.nullable(), format: 'avro' });`;

const service = (fields: string, imports = '') => `${imports}
  import { Orders, Parts } from '@app/contracts';
  import { defineJob, OnJob } from '@app/platform/jobs';
  import { OnMessage } from '@app/platform/kafka';
  import { ServiceModule } from '@app/platform/service';
  import { Controller, Module } from '@nestjs/common';
  import { EventPattern } from '@nestjs/microservices';
  import { z } from 'zod';
  const Remind = defineJob('remind', { schema: z.object({ ${fields} }), group: () => 'all' });
  @Controller()
  class Handlers {
    @OnMessage(Orders) order() {}
    @OnMessage(Parts, { consumerGroup: 'given-name' }) part() {}
    @OnJob(Remind) remind() {}
    @EventPattern('legacy') legacy() {}
  }
  @Module({ controllers: [Handlers] })
  class Feature {}
  @Module({ imports: [ServiceModule.forRoot({ name: 'shop', publishes: [Orders] }), Feature] })
  export class AppModule {}`;

const [CONTRACTS, SERVICE] = ['libs/contracts/src/index.ts', 'apps/shop/src/app.module.ts'];

let repository: string;
let root: string;

const git = (...args: string[]) =>
  execa('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd: repository,
  });
const waybill = (args: string[], env = {}) => runWaybill(root, env, 'contracts', ...args).child;
const check = (ref: string, env = {}) => waybill(['check', '--against', ref], env);

async function write(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
}

beforeAll(async () => {
  repository = await mkdtemp(join(tmpdir(), 'waybill-contracts-'));
  root = join(repository, 'back end');
  await git('init');
  await git('commit', '--allow-empty', '--message', 'Start');
  await git('tag', 'empty');

  // A release with no library that today's code could use, and a package that has since been dropped.
  const dependencies = { dropped: `file:${join(repository, 'dropped')}` };
  await write({
    '../dropped/package.json': '{ "name": "dropped", "version": "1.0.0" }',
    '../dropped/index.js': '',
    'package.json': JSON.stringify({ name: 'shop', type: 'module', dependencies }),
    'tsconfig.json': JSON.stringify({
      extends: '@app/cli/config/tsconfig.json',
      compilerOptions: {
        paths: {
          '@app/contracts': ['./libs/contracts/src/index.ts'],
          '@app/platform/*': ['./libs/platform/src/*/index.ts'],
        },
      },
    }),
    'services.json': '{ "shop": { "port": 4001 } }',
    'libs/platform/src/topic/index.ts': 'throw new Error("An older library");',
    [CONTRACTS]: contracts('cents: z.int()'),
    [SERVICE]: service('to: z.string()', "import 'dropped';"),
  });
  await git('add', '.');
  await git('commit', '--message', 'Release');
  await git('tag', 'release');

  await rm(join(root, 'libs/platform'), { recursive: true });
  await cp('package.json', join(root, 'package.json'));
  await symlink(resolve('node_modules'), join(root, 'node_modules'));
  await write({ [CONTRACTS]: contracts('cents: z.string()'), [SERVICE]: service('to: z.int()') });
  await git('commit', '--all', '--message', 'Change types');
});

afterAll(() => rm(repository, { recursive: true }));

test('check names the topic, the job and their fields, and leaves the repository alone', async () => {
  const status = await git('status', '--porcelain');
  const { exitCode, stderr } = await check('release');
  expect(stderr.match(/^- .*/gm), stderr).toEqual([
    expect.stringContaining('Topic "shop.orders": field "cents": the new schema refuses a whole'),
    expect.stringContaining('Job "remind" of shop: field "to": the new schema refuses text'),
  ]);
  expect(exitCode).toBe(1);
  expect((await git('status', '--porcelain')).stdout).toBe(status.stdout);
});

test('check passes a safe change, and one that a commit says is meant', async () => {
  await write({
    [CONTRACTS]: contracts("cents: z.string().optional(), currency: z.string().default('EUR')"),
    [SERVICE]: service(''),
  });
  await git('commit', '--allow-empty', '--message', 'Remind all\n\nBreaks-Contract: remind');
  const { exitCode, stdout, all } = await check('HEAD~1');
  expect(stdout.split('\n'), all).toEqual([
    expect.stringMatching(/^Take care. Topic "shop.orders": field "cents"/),
    expect.stringMatching(/^Accepted by a commit. Job "remind" of shop: field "to"/),
    'Compatible with HEAD~1. Topics checked: 2. Jobs: 1.',
  ]);
  expect(exitCode).toBe(0);
});

test('check says when there is nothing to compare with', async () => {
  const results = await Promise.all([
    check('empty'),
    check('mian'),
    check('HEAD', { GIT_CEILING_DIRECTORIES: repository }),
    check('HEAD', { PATH: root }),
  ]);
  expect(results.map(({ exitCode, all }) => [exitCode, all])).toEqual([
    [0, expect.stringContaining('no workspace here at empty')],
    [1, expect.stringContaining('Git knows no commit "mian"')],
    [1, expect.stringContaining('not a git repository')],
    [1, expect.stringContaining('Git is not installed')],
  ]);
});

test.concurrent.each([
  ['api.json', /^{\n/],
  ['out/api.yaml', /^asyncapi: 3/],
])("export writes %s, which AsyncAPI's parser accepts", async (name, start) => {
  expect(await waybill(['export', '--out', name])).toMatchObject({ all: `Wrote ${name}.` });
  const text = await readFile(join(root, name), 'utf8');
  expect(text).toMatch(start);
  expect(await isFormatted(text, { filepath: name })).toBe(true);

  const { document, diagnostics } = await new Parser().parse(text);
  expect(diagnostics.filter(({ severity }) => Number(severity) <= 1)).toEqual([]);
  const channels = document.channels();
  expect(channels.all().map((it) => it.address())).toEqual(['legacy', 'parts', 'shop.orders']);
  const operations = document.operations().all();
  expect(
    operations.map((it) => [it.tags()[0].name(), it.action(), it.channels()[0].address()]),
  ).toEqual([
    ['shop', 'send', 'shop.orders'],
    ['shop', 'receive', 'shop.orders'],
    ['shop', 'receive', 'parts'],
    ['shop', 'receive', 'legacy'],
  ]);
  expect(text).toMatch(/shop-shop.orders-consumer-group.*given-name/s);
  const { at, part } = channels.get('shop.orders').messages()[0].payload().properties();
  expect(at.format()).toBe('date-time');
  expect(Object.keys(part.properties())).toEqual(['name', 'parts']);
});
