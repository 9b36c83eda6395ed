// npm runs this before it packs the repository, and after each install, which needs none of it.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SPARE_MODULES } from '../shared/programs.mjs';
import { readRelease, REPOSITORY } from './release.mjs';

// For a Git URL, npm installs every dependency into a clone, which it then packs and deletes. It
// sets this variable for that install alone.
const isFromGit = Boolean(process.env._PACOTE_NO_PREPARE_);

if (isFromGit || ['pack', 'publish'].includes(process.env.npm_command)) await readRelease();

// A new workspace can have those dependencies.
if (isFromGit) {
  try {
    rmSync(SPARE_MODULES, { recursive: true, force: true });
    mkdirSync(dirname(SPARE_MODULES), { recursive: true });
    renameSync(join(REPOSITORY, 'node_modules'), SPARE_MODULES);
  } catch {
    // On another file system, say. `waybill new` then installs its own.
  }
}
