import { isDeepStrictEqual } from 'node:util';

export const isObject = (value) => value?.constructor === Object;

/**
 * Merges JSON values three ways. What the user removed stays removed, and what the user changed stays
 * though the template removed it. Where both changed one value, `winner` names the side to take.
 */
export function mergeKeys(base, ours, theirs, winner) {
  if (isDeepStrictEqual(base, ours)) return theirs;
  if (isDeepStrictEqual(base, theirs) || ours === undefined || theirs === undefined) return ours;
  if (!isObject(ours) || !isObject(theirs)) return winner === 'ours' ? ours : theirs;
  const entries = keysOfBoth(ours, theirs).map((key) => [
    key,
    mergeKeys(base?.[key], ours[key], theirs[key], winner),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** In the user's order, with each new key after the one that it follows in the template. */
function keysOfBoth(ours, theirs) {
  const keys = Object.keys(ours);
  let place = 0;
  for (const key of Object.keys(theirs)) {
    if (!Object.hasOwn(ours, key)) keys.splice(place, 0, key);
    place = keys.indexOf(key) + 1;
  }
  return keys;
}
