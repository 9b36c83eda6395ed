// npm runs this before it packs the template, which it also does to install from a Git URL.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal, SPARE_MODULES } from './programs.mjs';
import { PACKED_RELEASE, thisRelease } from './record.mjs';
import { pack, PACKED, PACKED_FILES, readTemplate, TEMPLATE } from './template.mjs';

try {
  const template = readTemplate();
  mkdirSync(PACKED, { recursive: true });
  writeFileSync(PACKED_FILES, pack(template));
  writeFileSync(PACKED_RELEASE, `${JSON.stringify(thisRelease(template), null, 2)}\n`);
} catch (error) {
  // npm also runs this after each install, which needs none of it.
  if (!(error instanceof Refusal) || process.env.npm_command === 'pack') throw error;
  rmSync(PACKED, { recursive: true, force: true });
}

// For a Git URL, npm installs every dependency into a clone that it then deletes, because there is
// a "build" script. It sets this variable for that install alone. The new workspace can have them.
if (process.env._PACOTE_NO_PREPARE_) {
  try {
    rmSync(SPARE_MODULES, { recursive: true, force: true });
    mkdirSync(dirname(SPARE_MODULES), { recursive: true });
    renameSync(join(TEMPLATE, 'node_modules'), SPARE_MODULES);
  } catch {
    // On another file system, say. `waybill new` then installs its own.
  }
}
