// npm runs this before it packs the template, which it also does to install from a Git URL.
import { copyFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PACKED_RELEASE, thisRelease } from './record.mjs';
import { LEFT_OUT_BY_NPM, PACKED, packedCopy, SPARE_MODULES, TEMPLATE } from './template.mjs';

mkdirSync(PACKED, { recursive: true });
for (const name of LEFT_OUT_BY_NPM) copyFileSync(join(TEMPLATE, name), packedCopy(name));
writeFileSync(PACKED_RELEASE, `${JSON.stringify(thisRelease(), null, 2)}\n`);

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
