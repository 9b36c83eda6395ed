import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Changes } from './changes.js';
import { addToOption } from './source-edits.js';

/** Lists the class in `<file>.handler.ts` among a service's controllers. */
export function addController(changes: Changes, folder: string, name: string, file: string): void {
  const addition = { path: `${folder}/app.module.ts`, name, from: `./${file}.handler.js` };
  addToOption(changes, addition, 'Module', 'controllers');
}

/** The first of a service's source files that holds a match. */
export function findSource(folder: string, pattern: RegExp): string | undefined {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.spec.ts'))
    .map((file) => join(folder, file))
    .find((path) => pattern.test(readFileSync(path, 'utf8')));
}
