// JSON.parse rounds an integer beyond 2^53 or a long decimal, and JSON.stringify refuses a bigint.
// lossless-json refuses a repeated key and overflows on deep nesting, and json-with-bigint rounds
// 9007199254740993.0. Both are also several times slower where no number is large, as is usual.
import { randomUUID } from 'node:crypto';

type Container = Record<string, unknown>;

/** A number of a JSON text. */
export interface WrittenNumber {
  /** As it was written. */
  literal: string;
  /** What JSON.parse made of it. */
  rounded: number;
  /** The first `PATH_KEYS` keys that lead to it. */
  path: string[];
  /** Puts a value in its place in the parsed document. */
  replace: (value: unknown) => void;
}

interface Place {
  path: string[] | undefined;
  value: Container;
  literals: Container;
}

/** Whole paths would take time in the square of the nesting. */
export const PATH_KEYS = 32;

/** Never leaves the process, so no text can pass for a number. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** It also finds what only looks like a number, within text. */
const MAYBE_NUMBER = /(?:^|[:,[])\s*(-?\d[\d.eE+-]*)(?=[\s,\]}]|$)/g;

/** Like JSON.parse, but an integer that a number would change comes as a bigint. */
export function parseExactly(text: string): unknown {
  return restoreIntegers(JSON.parse(text), text);
}

/** The same for what JSON.parse has already made of `text`, which it changes in place. */
export function restoreIntegers(value: unknown, text: string): unknown {
  if (!someValue(value, isLarge)) return value;
  const document = { value };
  for (const it of findNumbers(text, document, (_, rounded) => isLarge(rounded))) {
    const exact = largeIntegerOf(it.literal);
    if (exact !== undefined && !isDouble(it.literal)) it.replace(exact);
  }
  return document.value;
}

/** Like JSON.stringify, but a bigint is written as the integer that it is. */
export function stringifyExactly(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Only now, because a replacer slows every value down. Any other error comes again.
    return stringifyByReplacer(value);
  }
}

/** Slower than `stringifyExactly`, and also keeps the sign of -0. */
export function stringifyByReplacer(value: unknown): string {
  return unmarkNumbers(JSON.stringify(value, markNumbers));
}

/** A replacer for JSON.stringify, whose result must then go through `unmarkNumbers`. */
export function markNumbers(_: string, value: unknown): unknown {
  if (typeof value === 'bigint') return `${MARK}${value}`;
  return Object.is(value, -0) ? `${MARK}-0` : value;
}

export function unmarkNumbers(json: string): string {
  return json.replaceAll(MARKED, '$1');
}

/** Whether a JSON text may hold a number that passes `test`. It is much quicker than finding it. */
export function mayHoldNumber(text: string, test: (literal: string) => boolean): boolean {
  MAYBE_NUMBER.lastIndex = 0;
  for (let match; (match = MAYBE_NUMBER.exec(text));) if (test(match[1] as string)) return true;
  return false;
}

/** The numbers that pass `test`. `document.value` is what JSON.parse made of `text`. */
export function findNumbers(
  text: string,
  document: { value: unknown },
  test: (literal: string, rounded: number) => boolean,
): WrittenNumber[] {
  // The same document, with each number as the text that it was written as.
  const quoted = text.replaceAll(STRING_OR_NUMBER, (it) => (it[0] === '"' ? it : `"${it}"`));
  const literals = { value: JSON.parse(quoted) as unknown };

  const found: WrittenNumber[] = [];
  const places: Place[] = [{ path: undefined, value: document, literals }];
  for (const place of places) {
    for (const [key, value] of Object.entries(place.value)) {
      const literal = place.literals[key];
      const isWanted = typeof value === 'number' && test(literal as string, value);
      if (!isWanted && !isContainer(value)) continue;
      const path = place.path ? [...place.path, key].slice(0, PATH_KEYS) : [];
      if (isContainer(value)) places.push({ path, value, literals: literal as Container });
      else {
        const replace = (other: unknown): void => void (place.value[key] = other);
        found.push({ literal: literal as string, rounded: value as number, path, replace });
      }
    }
  }
  return found;
}

/** Whether the nearest double prints as the same number, though perhaps not in the same way. */
export function printsBack(literal: string): boolean {
  const rounded = Number(literal);
  if (!Number.isFinite(rounded)) return false;
  return significantDigits(String(rounded)).digits === significantDigits(literal).digits;
}

/** Whether it is how some language prints a double, so that reading it as one loses nothing. */
export function isDouble(literal: string): boolean {
  if (printsBack(literal)) return true;
  // C and Java print a double with more digits than it needs, but always with a point or an exponent.
  const { digits } = significantDigits(literal);
  const printed = Number(literal).toExponential(Math.min(Math.max(digits.length - 1, 0), 100));
  return /[.e]/i.test(literal) && significantDigits(printed).digits === digits;
}

/** The integer beyond 2^53 that a literal stands for, if it does. */
export function largeIntegerOf(literal: string): bigint | undefined {
  const rounded = Number(literal);
  if (!isLarge(rounded) || !Number.isFinite(rounded)) return undefined;
  const { digits, zeros } = significantDigits(literal);
  return zeros < 0 ? undefined : BigInt(`${rounded < 0 ? '-' : ''}${digits}${'0'.repeat(zeros)}`);
}

/** Whether a value, or any within it, passes `test`. It does not recurse, so any depth will do. */
export function someValue(root: unknown, test: (value: unknown) => boolean): boolean {
  const open = [root];
  while (open.length > 0) {
    const value = open.pop();
    if (!isContainer(value)) {
      if (test(value)) return true;
    } else if (Array.isArray(value)) for (const item of value) open.push(item);
    else for (const key in value) open.push(value[key]);
  }
  return false;
}

export function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null;
}

/** Whether it is a number beyond 2^53. */
export function isLarge(value: unknown): boolean {
  return typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

/** `-1.250e3` has the digits `125`, followed by one zero. */
function significantDigits(literal: string): { digits: string; zeros: number } {
  const [mantissa = '', exponent = '0'] = literal.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const all = (whole + fraction).replace(/^[-0]+/, '');
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return {
    digits: all.slice(0, end),
    zeros: Number(exponent) - fraction.length + all.length - end,
  };
}
