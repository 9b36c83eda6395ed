// Merges one file three ways: the base, the workspace's ("ours") and the new release's ("theirs").
import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { git, Refusal } from '../new/programs.mjs';
import { writeFiles } from '../new/template.mjs';
import { isObject, mergeKeys } from './merge-keys.mjs';
import { scratchFolder } from '../new/scratch.mjs';

/** @typedef {{ text: string, isClean: boolean }} Merged */

const BOM = '\uFEFF';
const SIDES = ['ours', 'theirs'];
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
  const text = String(content)
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n');
  if (!path.endsWith('.md')) return text;
  const unpadded = (it) => it.replaceAll(/ +/g, ' ').replaceAll(/(?<=\| :?)-+(?=:? \|)/g, '-');
  return `${text.replaceAll(FENCE_OR_ROW, (it) => (it[0] === '|' ? unpadded(it) : it)).trimEnd()}\n`;
}

/** @returns {string | Uint8Array} With the BOM and the line ends of the workspace's file. */
export function savedLike(ours, content) {
  if (!isText(ours) || !isText(content)) return content;
  const [model, text] = [String(ours), String(content)];
  const mark = model.startsWith(BOM) && !text.startsWith(BOM) ? BOM : '';
  return mark + (/^[^\n]*\r\n/.test(model) ? text.replaceAll(/\r?\n/g, '\r\n') : text);
}

/** @returns {Merged} Of three plain texts. */
export function mergeTexts(path, ...texts) {
  // Both sides add to the end of such a list, and both mean it.
  const byLine = mergeLines(texts, /(^|\/)\.\w+ignore$/.test(path) ? ['--union'] : []);
  const values = path.endsWith('.json') && texts.map(parseJson);
  if (values && !values.includes(undefined)) return mergeJson(values, byLine);
  const lists = texts.map(parseReExports);
  if (byLine.isClean || lists.includes(undefined)) return byLine;
  return mergeValues(lists, (list) => Object.values(list).join(''));
}

/** The lines keep the user's layout, and can merge an array, so they win wherever the keys agree. */
function mergeJson(values, byLine) {
  const byKey = mergeValues(values, printJson);
  const ofLines = parseJson(byLine.text);
  if (ofLines === undefined) return byKey;
  const agree = byKey.isClean
    ? isDeepStrictEqual(ofLines, parseJson(byKey.text))
    : SIDES.every((winner) =>
        isDeepStrictEqual(
          blankArrays(ofLines, values[0]),
          blankArrays(mergeKeys(...values, winner), values[0]),
        ),
      );
  return agree ? byLine : byKey;
}

/** Only those that the base has too: an array that both sides added may stand twice in the lines. */
function blankArrays(value, base) {
  if (Array.isArray(value)) return Array.isArray(base) ? [] : value;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, it]) => [key, blankArrays(it, base?.[key])]),
  );
}

/** @returns {Merged} Of three objects. Only the keys that are in conflict end up between markers. */
export function mergeValues(values, print) {
  const [ours, theirs] = SIDES.map((winner) => print(mergeKeys(...values, winner)));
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
