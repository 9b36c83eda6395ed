// What `waybill init` learns of a project before it changes anything.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { RECORD } from '../release/vendor.mjs';
import { decode } from '../shared/files.mjs';
import { Refusal } from '../shared/programs.mjs';

/**
 * @typedef {object} Project
 * @property {string} root The folder of its package.json.
 * @property {string} top The folder of its lock file, which in a monorepo lies above.
 * @property {Record<string, any>} manifest
 * @property {Record<string, string>} declared The range of each dependency, of any kind.
 * @property {string} installer `npm`, `pnpm`, `yarn` or `bun`.
 */

const LOCK_FILES = {
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
};

/** @returns {Project} The Nest project at or above `folder`. */
export function readProject(folder) {
  const root = upFrom(folder).find((it) => existsSync(join(it, 'package.json')));
  const advice = 'Run this in the folder of a Nest app, or start a workspace with `waybill new`.';
  if (!root) throw new Refusal(`There is no package.json in ${folder} or above it. ${advice}`);
  const manifest = readJson(join(root, 'package.json')) ?? {};
  const declared = {
    ...manifest.optionalDependencies,
    ...manifest.devDependencies,
    ...manifest.dependencies,
  };
  const isOldWorkspace = ['services.json', 'libs/platform/src/jobs'].every((path) =>
    existsSync(join(root, path)),
  );
  if (isOldWorkspace || existsSync(join(root, RECORD))) {
    throw new Refusal(
      `${root} has Waybill already. To bring it to this release, run this command with "upgrade" in place of "init".`,
    );
  }
  if (!declared['@nestjs/core']) {
    throw new Refusal(`${join(root, 'package.json')} does not depend on @nestjs/core. ${advice}`);
  }
  const installer = installerOf(root);
  const top = installer === 'npm' ? npmPrefix(root) : root;
  return { root, top, manifest, declared, installer };
}

/** @returns {string | undefined} The version that an install would give, if anything says so yet. */
export function lockedVersion({ root, top, installer }, name) {
  const folders = upFrom(root).map((folder) => join(folder, 'node_modules', name));
  const lock = ['npm-shrinkwrap.json', 'package-lock.json']
    .map((file) => installer === 'npm' && readJson(join(top, file)))
    .find(Boolean);
  const locked = folders.map((folder) => lock?.packages?.[relative(top, folder)]?.version);
  return locked.find(Boolean) ?? installedVersion(root, name);
}

/** @returns {string | undefined} */
export function installedVersion(root, name) {
  return upFrom(root)
    .map((folder) => readJson(join(folder, 'node_modules', name, 'package.json'))?.version)
    .find(Boolean);
}

/** @returns {string | undefined} */
export function readText(path) {
  return existsSync(path) ? decode(readFileSync(path)) : undefined;
}

function readJson(path) {
  const text = readText(path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new Refusal(`${path} is not valid JSON: ${error.message}`, { cause: error });
  }
}

function installerOf(root) {
  for (const folder of upFrom(root)) {
    const stated = /^\w+/.exec(readJson(join(folder, 'package.json'))?.packageManager ?? '')?.[0];
    const lock = Object.keys(LOCK_FILES).find((file) => existsSync(join(folder, file)));
    if (stated || lock) return stated ?? LOCK_FILES[lock];
    if (existsSync(join(folder, '.git'))) break;
  }
  return 'npm';
}

/** Only npm knows whether the patterns in a package.json above make this one of its workspaces. */
function npmPrefix(root) {
  const hasWorkspaces = (folder) => readJson(join(folder, 'package.json'))?.workspaces;
  if (!upFrom(dirname(root)).some(hasWorkspaces)) return root;
  return execFileSync('npm', ['prefix'], { cwd: root, encoding: 'utf8' }).trim();
}

/** @returns {string[]} The folder, and each one above it. */
function upFrom(folder) {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}
