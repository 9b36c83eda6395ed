import { CHANGELOG, workspacePage, workspaceReadme } from './docs.mjs';
import { workspaceManifest } from './manifest.mjs';
import { selectFiles } from './select.mjs';
import { textOf } from './template.mjs';

const OWN_FILES = 'tools/new/files';

/** @returns {import('./template.mjs').Files} All but what follows from services.json. */
export function workspaceFiles(template, { name, bare }) {
  const own = (file) => textOf(template, `${OWN_FILES}/${file}.template`);
  // Before the selection, which follows this file's imports.
  const setUp = ['test/support/global-setup.ts', { content: own('global-setup.ts') }];
  const files = selectFiles(new Map([...template, setUp]), { bare });
  const set = (path, content) => files.set(path, { ...files.get(path), content });

  set('package.json', workspaceManifest(name, template, files));
  set('LICENSE-waybill', textOf(template, 'LICENSE'));
  set(CHANGELOG, textOf(template, 'CHANGELOG.md'));
  if (bare) {
    set('services.json', '{}\n');
    set('libs/contracts/src/index.ts', 'export {};\n');
  }
  set('README.md', workspaceReadme(name, own('README.md'), files));
  for (const path of files.keys()) if (path.endsWith('.md')) set(path, workspacePage(files, path));
  return files;
}
