import { isDeepStrictEqual } from 'node:util';

/** Lists whose items stand alone. Any other list is one value. */
const SETS = ['extends', 'include', 'exclude', 'ignorePatterns', 'overrides'];

const isObject = (value) => value?.constructor === Object;

/** @returns The release's JSON value, with what the user added to, changed in or removed from the base. */
export function mergeKeys(base, ours, theirs, key) {
  if (isDeepStrictEqual(base, ours)) return theirs;
  if (isObject(ours)) {
    const keys = new Set([...Object.keys(theirs ?? {}), ...Object.keys(ours)]);
    const entries = [...keys]
      .map((it) => [it, mergeKeys(base?.[it], ours[it], theirs?.[it], it)])
      .filter(([, value]) => value !== undefined);
    return entries.length > 0 || theirs ? Object.fromEntries(entries) : undefined;
  }
  if (ours === undefined || !SETS.includes(key)) return ours;
  const [old, own, wanted] = [base, ours, theirs].map((it) => [it ?? []].flat());
  const isIn = (list, item) => list.some((it) => isDeepStrictEqual(it, item));
  return [
    ...own.filter((it) => !isIn(old, it) || isIn(wanted, it)),
    ...wanted.filter((it) => !isIn(old, it) && !isIn(own, it)),
  ];
}
