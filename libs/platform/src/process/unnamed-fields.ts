import type { JsonCodec } from '../util/json-codec.js';
import { parseExactly, stringifyExactly } from '../util/exact-json.js';
import { isFields } from '../util/fields.js';

/**
 * In a rolling deploy, the old release runs steps on a state to which the new one has added fields.
 * Its schema drops them on reading, so they are put back into the state that the step leaves, `next`.
 * Both are JSON.
 */
export function keepUnnamedFields(codec: JsonCodec<unknown>, stored: string, next: string): string {
  if (stored === next) return next;
  const named = rewritten(codec, stored);
  if (named === undefined || named === stored) return next;
  const merged = stringifyExactly(
    merge(parseExactly(stored), parseExactly(named), parseExactly(next)),
  );
  // The step may have moved on to another member of a union, which does name such a field.
  return rewritten(codec, merged) === next ? merged : next;
}

/** What the schema keeps of a state. Undefined if it refuses it, as it does one of `formerStates`. */
function rewritten(codec: JsonCodec<unknown>, state: string): string | undefined {
  try {
    return codec.encode(codec.decode(state));
  } catch {
    return undefined;
  }
}

function merge(stored: unknown, named: unknown, next: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(named) && Array.isArray(next)) {
    return stored.length === named.length ? mergeItems(stored, named, next) : next;
  }
  if (!isFields(stored) || !isFields(named) || !isFields(next)) return next;
  return Object.fromEntries([
    ...Object.entries(stored).filter(([key]) => !Object.hasOwn(named, key)),
    ...Object.entries(next).map(([key, value]) => [key, merge(stored[key], named[key], value)]),
  ]);
}

/** Items move, so one is recognised only if the step has left it as it was. */
function mergeItems(stored: unknown[], named: unknown[], next: unknown[]): unknown[] {
  const byContent = new Map<string, unknown[]>();
  for (let at = named.length - 1; at >= 0; at--) {
    const content = stringifyExactly(named[at]);
    const alike = byContent.get(content) ?? [];
    alike.push(stored[at]);
    byContent.set(content, alike);
  }
  return next.map((item) => byContent.get(stringifyExactly(item))?.pop() ?? item);
}
