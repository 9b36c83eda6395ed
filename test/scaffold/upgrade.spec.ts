// `waybill upgrade` on file trees alone. test/upgrade installs and runs the result.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { recordFiles, thisRelease } from '../../tools/new/record.mjs';
import { readTemplate, writeFiles } from '../../tools/new/template.mjs';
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

const template = readTemplate();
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
  expect(stdout).toContain('closedByDefault');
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
    version: thisRelease().version,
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
