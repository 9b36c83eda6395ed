// `waybill upgrade` on file trees alone. test/upgrade installs and runs the result.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { recordFiles, thisRelease } from '../../tools/new/record.mjs';
import { pack, readFiles, unpack, writeFiles } from '../../tools/new/template.mjs';
import { workspaceFiles } from '../../tools/new/workspace.mjs';
import { firstRelease } from '../../tools/upgrade/base.mjs';
import { asFiles, committed, folderOf, json, parent } from './file-trees.js';
import { commitAll, shell } from './workspace.js';

const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', args, { cwd, encoding: 'utf8' });

// With no npm to find, the install is left to the user.
const programs = join(parent, 'bin');
mkdirSync(programs);
symlinkSync(
  execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(),
  join(programs, 'git'),
);

const template = readFiles('.');
/** As a tarball has it, with no history. */
const copy = folderOf(template);
const upgrade = (cwd: string, args: string[] = [], from = copy) =>
  shell(cwd, { PATH: programs, XDG_CACHE_HOME: parent, GIT_CEILING_DIRECTORIES: parent })({
    reject: false,
  })`${process.execPath} ${resolve(from, 'tools/bin/waybill.mjs')} upgrade ${args}`;

async function expectRefusal(root: string, reason: string, args: string[] = []) {
  const before = git(root, 'status', '--porcelain');
  expect(await upgrade(root, args)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(reason),
  });
  expect(git(root, 'status', '--porcelain')).toBe(before);
}

it.each([true, false])('brings 0.1.0 to what this template writes (bare: %s)', async (bare) => {
  const options = { name: 'shop', bare };
  const root = committed(firstRelease().render(options), (it) =>
    rmSync(join(it, '.github'), { recursive: true }),
  );

  const dry = await upgrade(join(root, 'apps'), ['--dry-run']);
  expect(dry).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('    docs/upgrading.md\n'),
  });
  expect(git(root, 'status', '--porcelain')).toBe('');

  const { exitCode, stdout } = await upgrade(root);
  expect(stdout).toMatch(/could not:\s+npm install\s+npm run waybill -- sync/);
  expect(stdout).toMatch(/steps that 0\.2\.0 needs.*pooler.*steps that 0\.3\.0 needs/s);
  expect(stdout).not.toContain('conflict');
  expect(exitCode).toBe(2);
  const read = (path: string) => existsSync(join(root, path)) && readFileSync(join(root, path));
  const target = workspaceFiles(template, options);
  const differing = [...target]
    .filter(
      ([path]) =>
        !/^(\.github|docker\/(k8s|compose|kafka))|(\.md|\.graphql|lock\.json|nest-cli\.json|app\.json)$/.test(
          path,
        ),
    )
    .filter(([path, { content }]) => String(read(path)) !== String(content));
  expect(differing.map(([path]) => path)).toEqual([]);
  const code = git(root, 'ls-files', 'libs', 'tools', '.github').trim().split('\n');
  expect(code.filter((path) => read(path) && !target.has(path))).toEqual([]);
  expect(read('.github')).toBe(false);
  expect(JSON.parse(String(read('waybill.json')))).toMatchObject({
    version: thisRelease(template).version,
    ...options,
  });

  commitAll(root);
  expect(await upgrade(root)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('up to date'),
  });
});

const SMALL = asFiles({
  'services.json': '{}\n',
  'tools/cli.ts': '',
  'package.json': json({ name: 'shop' }),
});
const recorded = (version: string, files = SMALL) =>
  new Map([...files, ...recordFiles({ version }, { name: 'shop', bare: true }, files)]);

it('merges with the base that the workspace recorded, and lists the conflicts', async () => {
  const root = committed(recorded('0.1.5'), (it) =>
    appendFileSync(join(it, 'tools/cli.ts'), 'mine\n'),
  );

  const { exitCode, stdout } = await upgrade(root);

  expect(stdout).toMatch(/Settle the conflicts:\s+tools\/cli.ts: both changed/);
  expect(exitCode).toBe(2);
  expect(readFileSync(join(root, 'tools/cli.ts'), 'utf8')).toMatch(/^<<<<<<< workspace\nmine\n/);
});

it('prints the steps of the releases that the workspace has not had', async () => {
  const { stdout } = await upgrade(committed(recorded('0.2.0')), ['--dry-run']);

  expect(stdout).toMatch(/0\.3\.0 needs \(CHANGELOG-waybill\.md.*\n +- Stop every instance/);
  expect(stdout).toContain('    CHANGELOG-waybill.md\n');
  expect(stdout).not.toMatch(/0\.2\.0 needs|Gains|\]\(/);
});

/** What `generate service billing` and `generate topic invoices` leave behind. */
const GENERATED = asFiles({
  'apps/billing/src/main.ts': '// Mine\n',
  'libs/contracts/src/invoices.ts': '// Mine\n',
  'libs/contracts/src/index.ts': "export * from './invoices.js';\n",
  'services.json': json({ billing: { port: 4004 } }),
});

it('takes only what is committed from a clone, and from a package that was packed there', async () => {
  const clone = committed(template);
  writeFiles(clone, GENERATED);
  appendFileSync(join(clone, 'tools/cli.ts'), '// Mine\n');
  rmSync(join(clone, 'docs/jobs.md'));
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  writeFiles(clone, asFiles({ 'package.json': json({ ...manifest, version: '99.0.0' }) }));
  const $ = shell(folderOf([]));
  await $`tar -xzf ${(await $`npm pack --silent ${clone}`).stdout}`;
  const unpacked = join((await $`pwd`).stdout, 'package');

  // These stand in for the install, and for the programs that it would bring.
  const stubs = folderOf([
    [
      'npm',
      {
        content:
          '#!/bin/sh\n: > "$PWD/tools/bin/waybill.mjs"; mkdir -p node_modules/prettier/bin; : > node_modules/prettier/bin/prettier.cjs\n',
        mode: 0o755,
      },
    ],
  ]);
  const options = { name: 'shop', bare: false };
  const clean = workspaceFiles(template, options);
  const upToDate = committed([
    ...clean,
    ...recordFiles({ version: manifest.version }, options, clean),
  ]);
  for (const from of [clone, unpacked]) {
    const root = join(folderOf([]), 'shop');
    const { stdout } = await shell(parent, {
      PATH: stubs + delimiter + process.env.PATH,
      XDG_CACHE_HOME: parent,
    })`${process.execPath} ${from}/tools/bin/waybill.mjs new ${root}`;

    expect(stdout.includes('not committed are left out')).toBe(from === clone);
    expect(existsSync(join(root, 'apps/billing'))).toBe(false);
    expect(pack(unpack(join(root, 'waybill.base'))).equals(pack(clean))).toBe(true);
    expect((await upgrade(upToDate, [], from)).stdout).toContain('up to date');
  }
});

it("keeps a service that an earlier release recorded as the template's", async () => {
  const options = { name: 'shop', bare: false };
  const files = new Map([...workspaceFiles(template, options), ...GENERATED]);
  const root = committed([...files, ...recordFiles({ version: '0.1.5' }, options, files)]);

  await upgrade(root);

  expect(git(root, 'status', '--porcelain')).toBe(' M waybill.base\n M waybill.json\n');
});

it('takes the base from the history of a clone', async () => {
  const clone = committed(
    [...template].filter(([path]) => !/^(apps|libs|test\/(?!support))/.test(path)),
  );
  const before = workspaceFiles(
    new Map([...template].filter(([path]) => existsSync(join(clone, path)))),
    { name: 'shop', bare: true },
  );
  const root = committed(before);
  appendFileSync(join(clone, 'tools/cli.ts'), '// Newer\n');
  commitAll(clone);

  expect((await upgrade(root, ['--base', 'HEAD~', '--dry-run'], clone)).stdout).toMatch(
    /:\n\n +Files replaced: 1\n +tools\/cli.ts\n\n/,
  );
  expect((await upgrade(root, ['--base', 'v9'], clone)).stderr).toContain('has no commit "v9"');
});

it('refuses what Git could not undo', async () => {
  const root = committed(recorded('0.1.5'), (it) =>
    writeFiles(it, asFiles({ '.gitignore': '.npmrc\n', '.npmrc': 'mine\n' })),
  );
  await expectRefusal(
    root,
    'files that Git ignores, and so could not restore. Commit them first:\n  .npmrc',
  );
  writeFiles(root, asFiles({ 'notes.txt': '' }));
  await expectRefusal(root, '?? notes.txt');
  expect((await upgrade(folderOf(SMALL))).stderr).toContain('git init');
});

it('refuses to change a file whose edit Git was told to overlook', async () => {
  const root = committed(recorded('0.1.5'));
  git(root, 'update-index', '--skip-worktree', 'tools/cli.ts');
  appendFileSync(join(root, 'tools/cli.ts'), 'mine\n');

  await expectRefusal(root, 'Commit them first:\n  tools/cli.ts');
});

it('lists what was written by hand into a file that sync writes', async () => {
  const root = committed(firstRelease().render({ name: 'waybill', bare: false }), (it) => {
    symlinkSync(resolve('node_modules'), join(it, 'node_modules'));
    appendFileSync(join(it, 'docker/k8s/apps/eta.yaml'), '# Mine\n');
    writeFiles(it, asFiles({ 'docker/kafka.env': 'MINE=1\n' }));
  });

  expect((await upgrade(root, ['--dry-run'])).stdout).toMatch(
    /in conflict: 2\s+docker\/k8s\/apps\/eta.yaml\s+docker\/kafka.env\n/,
  );
  git(root, 'rm', '--cached', 'docker/kafka.env');
  appendFileSync(join(root, '.gitignore'), '*.env\n');
  commitAll(root);
  await expectRefusal(root, 'Commit them first:\n  docker/kafka.env');
});

it('says how to undo an upgrade that could not write a file', async () => {
  const root = committed([...SMALL, ...asFiles({ 'waybill.base/in-the-way': '' })]);

  expect(await upgrade(root, ['--base', '0.1.0'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/EISDIR.*git restore/s),
  });
});

it('believes a record rather than --base', async () => {
  const base = ['--base', '0.1.0'];
  expect((await upgrade(committed(recorded('0.1.5')), [...base, '--dry-run'])).stdout).toContain(
    'From 0.1.5',
  );
  const newer = [...recorded('99.0.0')];
  for (const files of [newer, newer.filter(([path]) => path !== 'waybill.base')]) {
    await expectRefusal(committed(files), 'A downgrade is not possible', base);
  }
});

it('refuses a downgrade, and a folder that is no workspace', async () => {
  await expectRefusal(committed(recorded('99.0.0')), 'A downgrade is not possible');
  await expectRefusal(committed(asFiles({ 'package.json': '{}' })), 'is not in a workspace');
  expect((await upgrade(copy)).stderr).toContain('is the template itself');
});

it('says what it needs when it cannot tell the base', async () => {
  const root = committed(SMALL);
  await expectRefusal(root, 'add --base 0.1.0');
  await expectRefusal(root, 'has no Git history in which to find "main"', ['--base', 'main']);
  expect((await upgrade(root, ['--base', 'aa59faf', '--dry-run'])).stdout).toContain('From 0.1.0');
  await expectRefusal(
    committed([...recorded('0.1.5'), ['waybill.base', { content: 'x' }]]),
    'cannot be read',
  );
});
