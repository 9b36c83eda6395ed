// Git's diff and merge, on contents that are held in memory.
import { mkdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { writeFiles } from '../../shared/files.mjs';
import { git, Refusal } from '../../shared/programs.mjs';
import { scratchFolder } from '../../shared/scratch.mjs';
import { isSame, isText, plain } from '../text.mjs';

/** The user's settings, such as a diff program of their own, could spoil the result. */
const NO_SETTINGS = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

/**
 * @param {[path: string, before?: Uint8Array | string, after?: Uint8Array | string][]} changes
 * @returns {Buffer} A patch for `git apply`, binary files included.
 */
export function diff(changes) {
  const folder = scratchFolder();
  for (const side of ['a', 'b']) mkdirSync(join(folder, side));
  for (const [path, ...contents] of changes) {
    // Other line ends would hide the edit among all of the file's lines.
    const isEdit = contents.every((it) => it !== undefined && isText(it));
    const [before, after] = isEdit ? contents.map(plain) : contents;
    if (before !== undefined) writeFiles(folder, [[`a/${path}`, { content: before }]]);
    if (after !== undefined) writeFiles(folder, [[`b/${path}`, { content: after }]]);
  }
  const flags = ['--no-index', '--no-ext-diff', '--no-prefix', '--no-renames', '--binary'];
  const { status, stderr } = git(
    folder,
    ['diff', ...flags, '--output=patch', 'a', 'b'],
    NO_SETTINGS,
  );
  // Status 1 only says that the two differ.
  if (status > 1) throw new Refusal(`Git could not make a patch: ${stderr}`);
  return readFileSync(join(folder, 'patch'));
}

/** @returns {Uint8Array | string | undefined} With the changes of both sides, or undefined if they conflict. */
export function merge(base, ours, theirs) {
  if (isSame(base, ours) || isSame(ours, theirs)) return theirs;
  if (isSame(base, theirs)) return ours;
  const sides = Object.entries({ ours, base, theirs });
  if (!sides.every(([, it]) => it !== undefined && isText(it))) return undefined;
  const folder = scratchFolder();
  writeFiles(
    folder,
    sides.map(([name, it]) => [name, { content: plain(it) }]),
  );
  const { status, stdout } = git(folder, ['merge-file', '--stdout', 'ours', 'base', 'theirs']);
  return status === 0 ? stdout : undefined;
}
