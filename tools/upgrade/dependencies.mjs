// package.json and its lock file, whose keys mean more than those of other JSON.
import { compareVersions } from './releases.mjs';

export const LOCK_FILE = 'package-lock.json';

const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];
/** The part of a caret range that npm holds fixed. */
const SERIES = /^\^(0\.)*\d+/;

/**
 * @returns {object[]} The three manifests, changed so that a merge by key does right by the
 * dependencies. `isImported` tells whether the upgraded workspace's code imports a package.
 */
export function settleDependencies(manifests, isImported) {
  const [base, ours, theirs] = structuredClone(manifests);
  for (const section of SECTIONS) {
    for (const [name, range] of Object.entries(ours[section] ?? {})) {
      const wanted = theirs[section]?.[name];
      const isDropped = base[section]?.[name] && !SECTIONS.some((it) => theirs[it]?.[name]);
      if (isDropped && isImported(name)) delete base[section][name];
      // The higher of two ranges in one series satisfies both sides.
      if (wanted && SERIES.test(range) && SERIES.exec(range)[0] === SERIES.exec(wanted)?.[0]) {
        const higher = compareVersions(range, wanted) < 0 ? wanted : range;
        ours[section][name] = theirs[section][name] = higher;
      }
    }
  }
  return [base, ours, theirs];
}

/** npm takes a package that is in both lists for a development one, and the image would lack it. */
export function withoutRepeats(manifest) {
  const { dependencies = {}, devDependencies } = manifest;
  const own = Object.entries(devDependencies ?? {}).filter(([name]) => !(name in dependencies));
  return { ...manifest, devDependencies: devDependencies && Object.fromEntries(own) };
}

/**
 * The template's versions, which it was tested with, but for the packages that the user added or
 * moved to another version. `npm install` then prunes the result, and mends what does not fit.
 */
export function mergeLocks(base, ours, theirs) {
  const own = Object.entries(ours.packages ?? {}).filter(
    ([path, { version }]) => path === '' || version !== base.packages[path]?.version,
  );
  return { ...ours, packages: { ...theirs.packages, ...Object.fromEntries(own) } };
}
