// Text as editors save it: with a byte-order mark, CRLF, or comments in JSON.
import { isUtf8 } from 'node:buffer';
import { decode } from '../shared/files.mjs';
import { Refusal } from '../shared/programs.mjs';

/** Strings are matched too, so that nothing inside one is taken for a comment. */
export const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:\\.|[^"\\])*")|,(?=\s*[\]}])/g;

export function isText(content) {
  return typeof content === 'string' || (isUtf8(content) && !content.includes(0));
}

/** @returns {string} With no byte-order mark and no CRLF. */
export function plain(content) {
  return decode(content).replaceAll('\r\n', '\n');
}

/** @returns {boolean} Whether two contents differ in nothing but how an editor saved them. */
export function isSame(first, second) {
  if (first === undefined || second === undefined) return first === second;
  if (isText(first) && isText(second)) return plain(first) === plain(second);
  return Buffer.from(first).equals(Buffer.from(second));
}

/** @returns {string} With the byte-order mark and the line ends of `model`. */
export function savedLike(model, text) {
  const mark = String(model).startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (/^[^\n]*\r\n/.test(model) ? plain(text).replaceAll('\n', '\r\n') : plain(text));
}

export function parseJson(path, content) {
  if (content === undefined) throw new Refusal(`${path} is missing, or is a link.`);
  try {
    const bare = plain(content).replaceAll(STRING_OR_COMMENT, '$1');
    return JSON.parse(bare.replaceAll(STRING_OR_LAST_COMMA, '$1'));
  } catch (error) {
    throw new Refusal(`${path} is not valid JSON: ${error.message}`);
  }
}

export function printJson(value) {
  return `${JSON.stringify(value, null, 2)}\n`;
}
