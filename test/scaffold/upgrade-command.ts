// Runs `waybill upgrade` of a release that takes no time to make, with no install.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pack, readFiles } from '../../tools/shared/files.mjs';
import { asFiles, folderOf, json, parent } from './file-trees.js';
import { shell } from './workspace.js';

const repository = [...readFiles('.')];
const tools = repository.filter(([path]) => path.startsWith('tools/'));
const starter = repository.filter(
  ([path]) => !/^(apps\/(?!gateway\/)|libs\/|docs\/)/.test(path) && path !== 'CHANGELOG.md',
);

export const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', args, { cwd, encoding: 'utf8' });

/** The text of a file, or undefined. */
export const reader = (root: string) => (path: string) =>
  existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined;

export const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

export const tarballOf = (name: string, version: string) =>
  `app-${name}-${version}-${createHash('sha256').update(version).digest('hex').slice(0, 8)}.tgz`;

/** The package that npm would pack, with `files` in place of the sample and the changelog. */
export function packageOf(version: string, files: object) {
  const release = asFiles({
    ...Object.fromEntries(
      ['platform', 'gateway', 'cli'].map((it) => [`.release/${tarballOf(it, version)}`, it]),
    ),
    '.release/release.json': json({ version }),
    '.release/template.br': pack(new Map([...starter, ...asFiles(files)])),
  });
  return folderOf([...tools, ...release]);
}

// With no npm to find, the install is left to the user.
const programs = join(parent, 'bin');
mkdirSync(programs);
symlinkSync(
  execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(),
  join(programs, 'git'),
);

export function commandOf(from: string) {
  const upgrade = (cwd: string, args: string[] = [], morePrograms?: string) =>
    shell(cwd, {
      PATH: morePrograms ? `${morePrograms}:${programs}` : programs,
      XDG_CACHE_HOME: parent,
      GIT_CEILING_DIRECTORIES: parent,
    })({ reject: false })`${process.execPath} ${from}/tools/bin/waybill.mjs upgrade ${args}`;

  async function expectRefusal(root: string, reason: string) {
    const before = git(root, 'status', '--porcelain');
    expect(await upgrade(root)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(reason),
    });
    expect(git(root, 'status', '--porcelain')).toBe(before);
  }
  return { upgrade, expectRefusal };
}
