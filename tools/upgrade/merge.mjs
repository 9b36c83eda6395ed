// Merges one file three ways: the base, the workspace's ("ours") and the new release's ("theirs").
import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { git } from '../new/programs.mjs';
import { Refusal, writeFiles } from '../new/template.mjs';
import { mergeKeys } from './merge-keys.mjs';
import { scratchFolder } from './scratch.mjs';

/** @typedef {{ text: string, isClean: boolean }} Merged */

const BOM = '\uFEFF';
const FENCE_OR_ROW = /^ *```.*?^ *```$|^\|[^\n]*\|$/gms;
const RE_EXPORT = /export [^;]+? from '(.+)';\n/g;

/** @returns {boolean} Whether two contents differ in nothing but how an editor or Prettier saved them. */
export function isSame(path, first, second) {
  if (first === undefined || second === undefined) return first === second;
  if (Buffer.from(first).equals(Buffer.from(second))) return true;
  return isText(first) && isText(second) && plain(path, first) === plain(path, second);
}

export function isText(content) {
  return typeof content === 'string' || (isUtf8(content) && !content.includes(0));
}

/** @returns {string} With no BOM and no CRLF. A table loses its padding, which one cell can change in every row. */
export function plain(path, content) {
  const text = String(content).replace(BOM, '').replaceAll('\r\n', '\n');
  if (!path.endsWith('.md')) return text;
  const unpadded = (it) => it.replaceAll(/ +/g, ' ').replaceAll(/(?<=\| :?)-+(?=:? \|)/g, '-');
  return `${text.replaceAll(FENCE_OR_ROW, (it) => (it[0] === '|' ? unpadded(it) : it)).trimEnd()}\n`;
}

/** @returns {string | Uint8Array} With the line ends of the workspace's file. */
export function savedLike(ours, content) {
  const isCrlf = isText(ours) && isText(content) && /^[^\n]*\r\n/.test(String(ours));
  return isCrlf ? String(content).replaceAll(/\r?\n/g, '\r\n') : content;
}

/** @returns {Merged} Of three plain texts. */
export function mergeTexts(path, ...texts) {
  // Both sides add to the end of such a list, and both mean it.
  const byLine = mergeLines(texts, /(^|\/)\.\w+ignore$/.test(path) ? ['--union'] : []);
  const values = path.endsWith('.json') && texts.map(parseJson);
  if (values && !values.includes(undefined)) {
    const byKey = mergeValues(values, printJson);
    // The lines keep the user's layout, so they are preferred wherever they say the same.
    const agree = byKey.isClean && isDeepStrictEqual(parseJson(byLine.text), parseJson(byKey.text));
    return agree ? byLine : byKey;
  }
  const lists = texts.map(parseReExports);
  if (byLine.isClean || lists.includes(undefined)) return byLine;
  return mergeValues(lists, (list) => Object.values(list).join(''));
}

/** @returns {Merged} Of three objects. Only the keys that are in conflict end up between markers. */
export function mergeValues(values, print) {
  const [ours, theirs] = ['ours', 'theirs'].map((winner) => print(mergeKeys(...values, winner)));
  if (ours === theirs) return { text: ours, isClean: true };
  // With no base, Git marks every place in which the two differ.
  return mergeLines(['', ours, theirs]);
}

export function printJson(value) {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A file that only re-exports, as the generators keep libs/contracts/src/index.ts, by module. */
function parseReExports(text) {
  const list = Object.fromEntries([...text.matchAll(RE_EXPORT)].map(([it, from]) => [from, it]));
  return Object.values(list).join('') === text ? list : undefined;
}

function mergeLines([base, ours, theirs], flags = []) {
  const folder = scratchFolder();
  const sides = Object.entries({ workspace: ours, base, template: theirs });
  writeFiles(
    folder,
    sides.map(([name, content]) => [name, { content }]),
  );
  const merge = ['-c', 'merge.conflictStyle=merge', 'merge-file', '--stdout', ...flags];
  const { status, stdout, stderr } = git(folder, [...merge, ...sides.map(([name]) => name)]);
  // Up to 127, the status is the number of conflicts.
  if (status > 127) throw new Refusal(`Git could not merge a file: ${stderr}`);
  return { text: stdout, isClean: status === 0 };
}
