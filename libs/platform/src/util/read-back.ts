// JSON.stringify says nothing when it writes a Date as text, a Map as {} or NaN as null.
import { z } from 'zod';
import { isContainer } from './exact-json.js';

/** Deeper values take the careful way, which also finds a cycle. */
const MAX_PLAIN_DEPTH = 64;

/** Whether JSON.parse is sure to give back what JSON.stringify gets. `mayOmit` lets fields be undefined. */
export function isPlainJson(value: unknown, mayOmit: boolean, depth = 0): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (!isContainer(value) || depth > MAX_PLAIN_DEPTH) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (!isPlainJson(item, mayOmit, depth + 1)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return false;
  for (const key in value) {
    const field = value[key];
    if (field === undefined ? !mayOmit : !isPlainJson(field, mayOmit, depth + 1)) return false;
  }
  return true;
}

/**
 * Describes the first part of `value` that is read back as another kind of thing. `wire` is what
 * the schema made of it. What the schema itself trims, rounds or leaves out is no change.
 */
export function findChange(
  value: unknown,
  wire: unknown,
  readBack: unknown,
  path: PropertyKey[] = [],
): string | undefined {
  const [before, after] = [kindOf(value, value === wire), kindOf(readBack, value === wire)];
  if (before !== after) {
    const field = path.length > 0 ? `${z.core.toDotPath(path)}: ` : '';
    return `${field}${before} would be read back as ${after}`;
  }
  if (!isContainer(value) || !isContainer(wire) || !isContainer(readBack)) return undefined;
  const isList = Array.isArray(value);
  for (const key of isList ? value.keys() : Object.keys(wire)) {
    if (!isList && value[key] === undefined) continue;
    const change = findChange(value[key], wire[key], readBack[key], [...path, key]);
    if (change) return change;
  }
  return undefined;
}

/** `isRaw` says that the schema has left the value for JSON.stringify to deal with. */
function kindOf(value: unknown, isRaw: boolean): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (typeof value !== 'object') return typeof value === 'string' ? 'text' : `a ${typeof value}`;
  // An instance of a class of one's own counts as its fields, unless it writes itself otherwise.
  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const writesItself = isRaw && typeof (value as { toJSON?: unknown }).toJSON === 'function';
  const name = writesItself && value instanceof Object ? value.constructor.name : tag;
  return `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
}
