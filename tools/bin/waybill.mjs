#!/usr/bin/env node
// The `waybill` command. Plain JavaScript with no imports of packages: it runs before any install.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CLI, findWorkspace } from './find-workspace.mjs';

// These two act with the files of the template that they are in, and a workspace lacks them.
const own = new URL(`../${process.argv[2]}/main.mjs`, import.meta.url);

if (['new', 'upgrade'].includes(process.argv[2]) && existsSync(own)) {
  await import(own.href);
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
