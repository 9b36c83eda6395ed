import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, install, PRETTIER, Refusal, run, SPARE_MODULES, WAYBILL } from '../new/programs.mjs';
import { writeFiles } from '../new/template.mjs';
import { LOCK_FILE } from './dependencies.mjs';
import { foldersAbove } from './workspace.mjs';

/** @returns {string[]} The commands that are left to the user, because they could not run or failed. */
export function apply(workspace, { steps, isDeleted }, record) {
  const { root } = workspace;
  const written = steps.filter(({ content }) => content !== undefined);
  for (const { remove } of steps) if (remove) removeFile(root, remove);
  writeFiles(root, [...written.map((step) => [step.path, step]), ...record]);

  const unformatted = written
    .filter(
      ({ path, action }) => action === 'merge' || (action !== 'conflict' && path.endsWith('.md')),
    )
    .map(({ path }) => path);
  const usesNpm = workspace.has(LOCK_FILE);
  const commands = new Map([
    [usesNpm ? 'npm install' : 'the install of your package manager', () => install(root)],
    ['npm run waybill -- sync', () => sync(root, written, isDeleted)],
    ['npm run format', () => format(root, unformatted)],
    ['npm run waybill -- schema', () => run(root, ...WAYBILL, 'schema')],
  ]);
  const isManifestOpen = steps.some((it) => it.path === 'package.json' && it.action === 'conflict');
  if (!usesNpm || isManifestOpen) return [...commands.keys()];
  const hasMarkedCode = written.some((it) => it.action === 'conflict' && it.path.endsWith('.ts'));
  try {
    for (const [name, command] of commands) {
      // Only `schema` loads the services, which cannot be done with markers in their code.
      if (hasMarkedCode && name.endsWith('schema')) break;
      command();
      commands.delete(name);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    console.error(`${error.message}.`);
  }
  rmSync(SPARE_MODULES, { recursive: true, force: true });
  return [...commands.keys()];
}

/** `sync` writes all of its files, also those that the user has deleted. */
function sync(root, written, isDeleted) {
  run(root, ...WAYBILL, 'sync');
  const added = git(root, ['ls-files', '-z', '--others', '--exclude-standard']).stdout.split('\0');
  const planned = new Set(written.map(({ path }) => path));
  for (const path of added)
    if (path && !planned.has(path) && isDeleted(path)) removeFile(root, path);
}

function format(root, paths) {
  if (paths.length > 0) run(root, ...PRETTIER, '--write', '--ignore-unknown', ...paths);
}

function removeFile(root, path) {
  rmSync(join(root, path));
  for (const folder of foldersAbove(path).reverse()) {
    if (readdirSync(join(root, folder)).length === 0) rmdirSync(join(root, folder));
  }
}
