// Removes what the packages now bring, and notes each of the user's edits to it.
import { isSame, plain } from '../text.mjs';
import { relativeImports } from './references.mjs';

/** All that is in these folders goes. Only our own files go from the other places. */
const FOLDERS = ['libs/platform', 'apps/gateway/src', 'apps/gateway/console'];
const COPIED = /^(tools|test\/support)\//;
const MANUAL = /^(docs\/|LICENSE-waybill$|CHANGELOG-waybill\.md$)/;
/** A new workspace has the first, and the sample the second. The third hides files that stay. */
const STAYS = /^(apps\/gateway\/src\/main\.ts$|tools\/simulator\/)|\/\.gitignore$/;

/** @param {import('./conversion.mjs').Conversion} conversion */
export function removeCopiedCode({ plan, project, base, edits }) {
  const tracked = project.list();
  const folders = [...FOLDERS, ...toolsThatGo(project, base, tracked)];
  const isInFolder = (path) => folders.some((it) => `${path}/`.startsWith(`${it}/`));
  const goes = (path) => isInFolder(path) || (base.has(path) && COPIED.test(path));
  for (const path of new Set([...base.keys(), ...tracked])) {
    if (!goes(path) || STAYS.test(path)) continue;
    const before = base.get(path)?.content;
    if (!isSame(before, project.read(path))) edits.set(path, before);
    plan.remove(path);
  }

  const pages = [...base.keys()].filter((path) => MANUAL.test(path) && project.read(path));
  const edited = pages.filter((it) => !isSamePage(it, base.get(it).content, project.read(it)));
  for (const path of pages) if (!edited.includes(path)) plan.remove(path);
  plan.note(
    'The manual is now in node_modules/@app/cli/docs. These pages stay, because you edited them:',
    edited,
  );

  // In the patch, an ignored file would be committed, and it may hold a secret.
  const ignored = project.list(
    '--others',
    '--directory',
    '--no-empty-directory',
    '--',
    ...folders,
    'tools/simulator',
  );
  const links = tracked.filter((path) => goes(path) && !project.read(path));
  plan.note('These are links or are ignored by Git, so they stay where they are:', [
    ...ignored,
    ...links,
  ]);
}

/** @returns {string[]} Our entries in tools/, and those of the user's that cannot run without ours. */
function toolsThatGo(project, base, tracked) {
  const entryOf = (path) => /^tools\/[^/]+/.exec(path)?.[0];
  const entries = new Set([...base.keys()].map(entryOf).filter(Boolean));
  entries.delete('tools/simulator');
  const own = tracked.filter((it) => entryOf(it) && !entries.has(entryOf(it)) && !STAYS.test(it));
  // A set visits what is added to it while it is being read.
  for (const entry of entries) {
    for (const path of own) {
      const imports = relativeImports(path, project.read(path));
      if (imports.some((it) => entryOf(it) === entry)) entries.add(entryOf(path));
    }
  }
  return [...entries];
}

/** Prettier padded the tables after the base was recorded. */
export function isSamePage(path, ...contents) {
  const unpadded = (it) =>
    it &&
    plain(it)
      .replaceAll(/^\|.*/gm, (row) => row.replaceAll(/([ -])\1+/g, '$1'))
      .trimEnd();
  return isSame(...(path.endsWith('.md') ? contents.map(unpadded) : contents));
}
