// A workspace as `waybill new --bare` makes it, on this checkout's packages.
import { cp, mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'vitest';
import { commitAll, filesOf, shell } from '../scaffold/workspace.js';
import { runWaybill } from '../stack/workspace-copy.js';

const FILES = 'tools/new/files';

export function shopAt(root: string, env: Record<string, string> = {}) {
  const read = (path: string) => readFile(join(root, path), 'utf8');
  const attempt = (line: string) => runWaybill(root, env, ...line.split(' ')).child;

  async function waybill(line: string) {
    const { exitCode, all } = await attempt(line);
    expect(exitCode, all).toBe(0);
    return all;
  }

  async function write(files: Record<string, string>) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), text);
    }
  }

  async function edit(path: string, from: string | RegExp, to: string) {
    const text = await read(path);
    expect(text).toMatch(from);
    await write({ [path]: text.replace(from, to) });
  }

  async function create() {
    for (const path of filesOf(FILES)) {
      const text = await readFile(join(FILES, path), 'utf8');
      await write({ [path.replace(/\.template$/, '')]: text.replaceAll('{{name}}', 'shop') });
    }
    await write({ 'package.json': '{\n  "name": "shop",\n  "type": "module"\n}\n' });
    // A checkout's packages are built without their types.
    await edit('tsconfig.json', '"paths"', '"customConditions": ["@app/source"],\n    "paths"');
    const ambient = JSON.stringify(resolve('libs/platform/src/**/*.d.ts'));
    await edit('tsconfig.source.json', '"libs"', `"libs", ${ambient}`);
    await edit('.gitignore', 'node_modules/', 'node_modules');
    for (const path of ['.prettierrc', 'apps/gateway/src/main.ts'])
      await cp(path, join(root, path));
    await symlink(resolve('node_modules'), join(root, 'node_modules'));
    await waybill('sync');
  }

  /** Lint, types, the schema files and the tests. */
  async function expectSound() {
    const $ = shell(root, { POSTGRES_URL: process.env.POSTGRES_URL })({ reject: false });
    for (const line of [
      'prettier --check apps libs docker services.json nest-cli.json',
      'oxlint --type-aware --deny-warnings apps libs',
      'tsc -p tsconfig.source.json',
      'vitest run',
    ]) {
      const [program, ...args] = line.split(' ');
      const { exitCode, all } = await $`node_modules/.bin/${program} ${args}`;
      expect(exitCode, `${line}\n${all}`).toBe(0);
    }
    await waybill('sync --check');
    await waybill('schema --check');
  }

  /** `output` is a command's, and may have a line for the commit's message. */
  async function commit(output = '') {
    commitAll(root);
    const message = `Work\n\n${/Breaks-Contract: .*/.exec(output)?.[0] ?? ''}`;
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    await shell(root)`git ${author} commit --amend --no-gpg-sign --message ${message}`;
  }

  const reset = async () => {
    await shell(root)`git reset --hard`;
    await shell(root)`git clean -fd`;
  };

  return { create, read, write, edit, attempt, waybill, expectSound, commit, reset };
}
