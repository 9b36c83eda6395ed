import { readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../shared/files.mjs';
import { install, Refusal, run, SPARE_MODULES, WAYBILL } from '../shared/programs.mjs';
import { foldersAbove, LOCK_FILE } from './project.mjs';

const PRETTIER = 'node_modules/prettier/bin/prettier.cjs';

/**
 * @param {import('./plan.mjs').Plan} plan
 * @returns {string[]} The commands that are left to the user, because they could not run or failed.
 */
export function apply({ project, files, changesCode }) {
  const { root } = project;
  const written = new Map([...files].filter(([, file]) => file));
  writeFiles(root, written);
  for (const [path, file] of files) if (!file) removeFile(root, path);

  const usesNpm = project.has(LOCK_FILE);
  const commands = new Map([
    [usesNpm ? 'npm install' : 'the install of your package manager', () => install(root)],
  ]);
  if (project.isWorkspace)
    commands.set('npm run waybill -- sync', () => run(root, ...WAYBILL, 'sync'));
  if (changesCode) {
    commands.set('npm run format', () => format(project, [...written.keys()]));
    commands.set('npm run waybill -- schema', () => run(root, ...WAYBILL, 'schema'));
  }
  try {
    for (const [name, command] of usesNpm ? commands : []) {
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

function format(project, paths) {
  if (!project.has(PRETTIER)) return;
  run(project.root, process.execPath, PRETTIER, '--write', '--ignore-unknown', ...paths);
}

function removeFile(root, path) {
  rmSync(join(root, path));
  for (const folder of foldersAbove(path).reverse()) {
    if (readdirSync(join(root, folder)).length === 0) rmdirSync(join(root, folder));
  }
}
