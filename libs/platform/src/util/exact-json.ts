// JSON.parse rounds an integer beyond 2^53 to a neighbour, and JSON.stringify refuses a bigint.
import { randomUUID } from 'node:crypto';

type Container = Record<string, unknown>;

/** An integer of a JSON text that lies beyond 2^53. */
export interface LargeInteger {
  exact: bigint;
  /** What JSON.parse made of it. */
  rounded: number;
  /** Whether `rounded` prints as the same digits, as it does when the writer had a double too. */
  isDouble: boolean;
  /** The first `PATH_KEYS` keys that lead to it. */
  path: string[];
  /** Puts `exact` in the place of `rounded` in the parsed document. */
  restore: () => void;
}

interface Place {
  path: string[] | undefined;
  value: Container;
  literals: Container;
}

/** Whole paths would take time in the square of the nesting. */
export const PATH_KEYS = 32;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Like JSON.parse, but an integer that a number would change comes as a bigint. */
export function parseExactly(text: string): unknown {
  const document = { value: JSON.parse(text) as unknown };
  for (const it of findLargeIntegers(text, document)) if (!it.isDouble) it.restore();
  return document.value;
}

/** Like JSON.stringify, but a bigint is written as the integer that it is. */
export function stringifyExactly(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // Only now, because a replacer slows every value down. Any other error comes again.
    const mark = randomUUID();
    return JSON.stringify(value, (_, it: unknown) =>
      typeof it === 'bigint' ? `${mark}${it}` : it,
    ).replaceAll(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** `document.value` is what JSON.parse made of `text`. The text is read again only if need be. */
export function findLargeIntegers(text: string, document: { value: unknown }): LargeInteger[] {
  if (!someValue(document.value, isLarge)) return [];
  // The same document, with each number as the text that it was written as.
  const quoted = text.replaceAll(STRING_OR_NUMBER, (it) => (it[0] === '"' ? it : `"${it}"`));
  const literals = { value: JSON.parse(quoted) as unknown };

  const found: LargeInteger[] = [];
  const places: Place[] = [{ path: undefined, value: document, literals }];
  for (const place of places) {
    for (const [key, value] of Object.entries(place.value)) {
      if (!isContainer(value) && !isLarge(value)) continue;
      const literal = place.literals[key];
      const path = place.path ? [...place.path, key].slice(0, PATH_KEYS) : [];
      if (isContainer(value)) {
        places.push({ path, value, literals: literal as Container });
        continue;
      }
      const integer = readInteger(literal as string, value as number);
      if (!integer) continue;
      found.push({ ...integer, path, restore: () => void (place.value[key] = integer.exact) });
    }
  }
  return found;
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

function isContainer(value: unknown): value is Container {
  return typeof value === 'object' && value !== null;
}

function isLarge(value: unknown): boolean {
  return typeof value === 'number' && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

/** Nothing for a literal with a true fraction, or one too large for any double. */
function readInteger(
  literal: string,
  rounded: number,
): Pick<LargeInteger, 'exact' | 'rounded' | 'isDouble'> | undefined {
  if (!Number.isFinite(rounded)) return undefined;
  const { digits, zeros } = significantDigits(literal);
  if (zeros < 0) return undefined;
  const exact = BigInt(`${rounded < 0 ? '-' : ''}${digits}${'0'.repeat(zeros)}`);
  // C and Java print a double with more digits than it needs, but always with a point or an exponent.
  const precision = /[.e]/i.test(literal) ? Math.min(digits.length - 1, 100) : undefined;
  const isDouble = significantDigits(rounded.toExponential(precision)).digits === digits;
  return { exact, rounded, isDouble };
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
