#!/usr/bin/env node
// The `waybill` command of this repository, and of the package that `npx` installs from it. Plain
// JavaScript with no imports of packages: it runs before any install.
import { existsSync } from 'node:fs';

const command = process.argv[2];

if (['new', 'init', 'upgrade'].includes(command)) {
  await import(`../${command}/main.mjs`);
} else if (existsSync(new URL('../../libs/cli', import.meta.url))) {
  await import('./ready.mjs');
  await import('../../libs/cli/bin/waybill.js');
} else {
  console.error(
    'Usage: waybill new <dir> [--bare]   create a workspace\n' +
      '       waybill init                 add the library to the Nest project that you are in\n' +
      '       waybill upgrade              bring either to this release\n\n' +
      'In a workspace or such a project, npm run waybill -- --help lists the other commands.',
  );
  process.exit(process.argv.includes('--help') ? 0 : 1);
}
