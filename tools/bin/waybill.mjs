#!/usr/bin/env node
// The `waybill` command. Plain JavaScript with no imports of packages: it runs before any install.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const CLI = join('tools', 'cli.ts');

/** @returns {string | undefined} The nearest workspace at or above `directory`. */
function findWorkspace(directory) {
  if (existsSync(join(directory, 'services.json')) && existsSync(join(directory, CLI))) {
    return directory;
  }
  return directory === dirname(directory) ? undefined : findWorkspace(dirname(directory));
}

if (process.argv[2] === 'new' && existsSync(new URL('../new/main.mjs', import.meta.url))) {
  await import('../new/main.mjs');
} else {
  // An installed `waybill` runs the tools of the workspace that it is called in, not its own.
  const root = findWorkspace(process.cwd());
  if (root === undefined) {
    console.error(
      'This folder is not in a workspace. Create one: waybill new <dir> [--bare]\n' +
        'In a workspace, waybill --help lists the other commands.',
    );
    process.exit(process.argv.includes('--help') ? 0 : 1);
  }
  process.chdir(root);
  process.argv.splice(2, 0, CLI);
  await import(pathToFileURL(join(root, 'tools', 'bin', 'install.mjs')).href);
  await import(pathToFileURL(join(root, 'tools', 'bin', 'run.mjs')).href);
}
