// npm runs this before it packs the template, which it also does to install from a Git URL.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LEFT_OUT_BY_NPM, PACKED, packedCopy, TEMPLATE } from './template.mjs';

mkdirSync(PACKED, { recursive: true });
for (const name of LEFT_OUT_BY_NPM) copyFileSync(join(TEMPLATE, name), packedCopy(name));
