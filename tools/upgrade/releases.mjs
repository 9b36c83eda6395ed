/** @typedef {import('../new/record.mjs').Release} Release */

/** @returns {string} */
export function nameOf({ version, commit }) {
  return commit ? `${version} (${commit.slice(0, 7)})` : version;
}

/** @returns {number} Negative if the first is the lower. A pre-release comes before its release. */
export function compareVersions(first, second) {
  const [a, b] = [first, second].map((it) => (it.includes('-') ? it : `${it}-zzz`));
  return a.localeCompare(b, 'en', { numeric: true });
}

/** @returns {boolean} Commits of one version are told apart by their dates, where those are known. */
export function isOlder(release, other) {
  const order = compareVersions(release.version, other.version);
  return order === 0 ? Date.parse(release.date) < Date.parse(other.date) : order < 0;
}
