import { derivedFiles } from '../sync/derived-files.js';
import { NEST_CLI } from '../workspace/nest-cli.js';
import { parseServices } from '../workspace/services.js';
import { readIfPresent } from '../workspace/text.js';
import { GENERATED_NOTICE, type Workspace } from '../workspace/workspace.js';
import type { Changes } from './changes.js';

type Entry = [name: string, options: { id?: string; port: number }];

/** Changes services.json, and the files that follow from it. `skip` is a folder to leave alone. */
export function relist(
  changes: Changes,
  workspace: Workspace,
  edit: (entries: Entry[]) => Entry[],
  skip?: string,
): void {
  const listed = JSON.parse(changes.read('services.json')) as Record<string, Entry[1]>;
  // One line for each service, which Prettier then keeps.
  const lines = edit(Object.entries(listed)).map(([key, it]) => `"${key}": ${JSON.stringify(it)}`);
  const text = `{\n${lines.join(',\n')}}`;
  changes.set('services.json', text);

  const files = derivedFiles({ ...workspace, services: parseServices(text) });
  for (const [path, content] of files) {
    if (!skip || !path.startsWith(`${skip}/`))
      changes.set(path, content, { isFinal: path !== NEST_CLI });
  }
  for (const path of derivedFiles(workspace).keys()) {
    if (!files.has(path) && readIfPresent(path)?.startsWith(GENERATED_NOTICE)) changes.remove(path);
  }
}
