// Projects as Nest's own CLI makes them, and a user's shell in them with npm 10.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { shell } from '../scaffold/workspace.js';

const APP = 'test/package/app';
const NEW = ['--skip-git', '--skip-install', '--package-manager', 'npm', '--strict'];

/** Installs npm 10 under `parent`. Resolves to the variables that make it a shell's npm and npx. */
export async function withNpm10(parent: string) {
  const prefix = join(parent, 'npm');
  await shell(parent)`npm install --prefix ${prefix} --no-audit npm@10`;
  const { stdout } = await shell(parent)`sh -c ${'echo "$PATH"'}`;
  return { PATH: join(prefix, 'node_modules/.bin') + delimiter + stdout, npm_config_yes: 'true' };
}

/** Makes and installs the project `parent/nest-<major>`. */
export async function newNestProject(parent: string, major: 11 | 12, env: Record<string, string>) {
  const name = `nest-${major}`;
  const $ = shell(parent, env);
  if (major === 11) await $`npx @nestjs/cli@11 new ${name} ${NEW}`;
  else
    await $`${resolve('node_modules/.bin/nest')} new ${name} ${NEW} --type esm --no-observe --skip-skills`;
  await shell(join(parent, name), env)`npm install --no-audit`;
  return join(parent, name);
}

/** Writes the billing service into the project, with `orders` as the topic that it reads. */
export async function writeApp(root: string, orders: string) {
  const { type } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
  for (const file of await readdir(APP)) {
    const code = (await readFile(join(APP, file), 'utf8')).replace('shop.orders', orders);
    await writeFile(
      join(root, file.includes('e2e') ? 'test' : 'src', file.replace(/\.template$/, '')),
      // Nest's Jest configuration does not find a.ts under the name a.js.
      type === 'module' ? code : code.replaceAll(".js';", "';"),
    );
  }
}

/** The version of each package in the lock file, by its path. */
export async function lockedVersions(root: string): Promise<Record<string, string>> {
  const { packages } = JSON.parse(await readFile(join(root, 'package-lock.json'), 'utf8'));
  return Object.fromEntries(Object.entries<any>(packages).map(([path, it]) => [path, it.version]));
}
