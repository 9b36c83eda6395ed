import type { Changes } from './changes.js';
import { addToOption } from './source-edits.js';

/** Lists the class in `<file>.handler.ts` among a service's controllers. */
export function addController(changes: Changes, folder: string, name: string, file: string): void {
  const addition = { path: `${folder}/app.module.ts`, name, from: `./${file}.handler.js` };
  addToOption(changes, addition, 'Module', 'controllers');
}
