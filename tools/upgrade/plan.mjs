// Decides what happens to each of the template's files. Changes nothing in the workspace.
import { join } from 'node:path';
import { isUsedBy } from '../new/manifest.mjs';
import { git } from '../new/programs.mjs';
import { writeFiles } from '../new/template.mjs';
import { LOCK_FILE, mergeLocks, settleDependencies, withoutRepeats } from './dependencies.mjs';
import { isDerived } from './derived.mjs';
import {
  isSame,
  isText,
  mergeTexts,
  mergeValues,
  parseJson,
  plain,
  printJson,
  savedLike,
} from './merge.mjs';
import { scratchFolder } from '../new/scratch.mjs';
import { foldersAbove } from './workspace.mjs';

/**
 * @typedef {object} Step
 * @property {string} path
 * @property {'add' | 'replace' | 'merge' | 'remove' | 'derive' | 'leave out' | 'keep' | 'conflict'} action
 * @property {string | Uint8Array} [content] What to write at `path`.
 * @property {number} [mode]
 * @property {string} [remove] The file to remove: `path`, or where the file was before it moved.
 * @property {string} [reason] What the user must settle, in a conflict.
 * @property {boolean} [isOverwritten] Whether `sync` will write over the user's text.
 */

/** @returns {{ steps: Step[], isDeleted: (path: string) => boolean }} */
export function planUpgrade(workspace, base, target) {
  const formerPaths = findMoves(base, target);
  const moved = new Set(formerPaths.values());
  const isDeleted = deletedBy(workspace, base);
  const steps = [...new Set([...base.keys(), ...target.keys()])]
    .filter((path) => !moved.has(path) && path !== 'package.json')
    .flatMap((path) => {
      // A file that the user has put at the new place is not the one that moved.
      const from = formerPaths.get(path) ?? path;
      if (from === path || !workspace.has(path)) return planFile(path, from);
      return [planFile(path, path), planFile(from, from)];
    })
    .filter(Boolean);
  const manifest = planManifest(workspace, base, target, steps);
  return { steps: [...steps, ...manifest], isDeleted };

  function planFile(path, from) {
    const [old, theirs] = [base.get(from)?.content, target.get(path)?.content];
    const ours = workspace.read(from);
    if (from === path && (isSame(path, old, theirs) || isSame(path, ours, theirs)))
      return undefined;
    if (workspace.isInTheWay(from) || workspace.isInTheWay(path)) {
      return { path, action: 'conflict', reason: 'a link, folder or file of yours is in its way' };
    }
    if (isDerived(path, theirs ?? old)) {
      return isDeleted(from) ? undefined : { path, action: 'derive' };
    }
    if (isDeleted(from)) return theirs && { path, action: ours ? 'keep' : 'leave out' };
    if (theirs === undefined) {
      if (isSame(path, old, ours)) return { path, action: 'remove', remove: path };
      const reason = 'you changed it and the template removed it; move your change, and delete it';
      return { path, action: 'conflict', reason };
    }
    const step = ours ? combine(path, old, ours, theirs) : { action: 'add', content: theirs };
    const remove = from !== path && step.content !== undefined ? from : undefined;
    return { path, ...step, mode: target.get(path).mode, remove };
  }
}

function combine(path, old, ours, theirs) {
  if (path === LOCK_FILE) {
    const locks = [old, ours, theirs].map((it) => parseJson(plain(path, it)) ?? {});
    return { action: 'merge', content: printJson(mergeLocks(...locks)) };
  }
  if (isSame(path, old, ours)) return { action: 'replace', content: savedLike(ours, theirs) };
  const contents = [old ?? '', ours, theirs];
  if (!contents.every(isText)) {
    const reason = 'both changed it, and it is not UTF-8 text; yours is kept';
    return { action: 'conflict', reason };
  }
  const merged = mergeTexts(path, ...contents.map((it) => plain(path, it)));
  // The template's README is only a start for the workspace's own.
  return path === 'README.md' && !merged.isClean ? { action: 'keep' } : stepOf(merged, ours);
}

function stepOf({ text, isClean }, ours) {
  const content = savedLike(ours, text);
  if (isClean) return { action: 'merge', content };
  return { action: 'conflict', content, reason: 'both changed the lines between the markers' };
}

/** Comes last, because a dependency stays for as long as the upgraded code imports it. */
function planManifest(workspace, base, target, steps) {
  const path = 'package.json';
  const ours = workspace.read(path);
  const contents = [base.get(path).content, ours, target.get(path).content];
  if (isSame(path, contents[0], contents[2])) return [];
  const manifests = contents.map((it) => parseJson(plain(path, it)));
  if (manifests.includes(undefined)) return [{ path, ...combine(path, ...contents) }];

  const gone = new Set(steps.flatMap((it) => [it.remove, it.content && it.path]));
  const isCode = (file) => /\.[cm]?[jt]sx?$/.test(file);
  const code = [
    ...[...workspace.tracked]
      .filter((it) => isCode(it) && !gone.has(it))
      .map((it) => workspace.read(it)),
    ...steps.filter((it) => isCode(it.path)).map((it) => it.content),
  ].join('\n');
  const settled = settleDependencies(manifests, (name) => isUsedBy(code, name));
  const merged = mergeValues(settled, (it) => printJson(withoutRepeats(it)));
  return [{ path, ...stepOf(merged, ours) }];
}

/** @returns {(path: string) => boolean} Whether the user deleted the file, or what it is a part of. */
function deletedBy(workspace, base) {
  const present = new Set([...base.keys()].filter((path) => workspace.has(path)));
  const folders = new Set([...base.keys()].flatMap(foldersAbove));
  const kept = new Set([...workspace.tracked, ...present].flatMap(foldersAbove));
  const isGone = (folder) => folders.has(folder) && !kept.has(folder);
  const sample = [...folders].filter((it) => /^apps\/(?!gateway$)[^/]+$/.test(it));
  // The sample's contracts share a folder with the user's, and import one another.
  const isSampleGone = sample.length > 0 && sample.every(isGone);
  return (path) =>
    (isSampleGone && path.startsWith('libs/contracts/')) ||
    (base.has(path) ? !present.has(path) : foldersAbove(path).some(isGone));
}

/** @returns {Map<string, string>} The former path of each file that the template moved, as Git sees it. */
function findMoves(base, target) {
  const [removed, added] = [
    [...base].filter(([path]) => !target.has(path)),
    [...target].filter(([path]) => !base.has(path)),
  ];
  if (removed.length === 0 || added.length === 0) return new Map();
  const folder = scratchFolder();
  writeFiles(join(folder, 'a'), removed);
  writeFiles(join(folder, 'b'), added);
  const diff = ['diff', '--no-index', '--find-renames', '--name-status', '-z', 'a', 'b'];
  const moves = git(folder, diff).stdout.matchAll(/R\d+\0a\/(.+?)\0b\/(.+?)\0/g);
  return new Map([...moves].map(([, from, to]) => [to, from]));
}
