// Which release a project has, and the order of releases.
import { RECORD } from '../release/vendor.mjs';
import { Refusal } from '../shared/programs.mjs';
import { isVendored, ourDependencies } from './swap.mjs';

/** The record of a workspace that holds a copy of the code. */
export const COPY_RECORD = 'waybill.json';

/** Release 0.2.0, which can upgrade a workspace of 0.1.0. */
const LAST_COPY = 'b77b11449cf8356946d192f090a7ffcecc348cb1';

/** @returns {{ version: string, commit?: string, date?: string }} Refuses a project that this command cannot upgrade. */
export function releaseOf(project) {
  const ours = ourDependencies(project);
  const published = ours.filter(([, spec]) => !isVendored(spec));
  if (published.length > 0) {
    throw new Refusal(
      `package.json does not take ${published.map((it) => it.join(' ')).join(', ')} from vendor/, ` +
        'so this command leaves it alone. Publish the new release to your registry, and raise the ' +
        'versions yourself: see "Use a registry of your own" in node_modules/@app/cli/docs/workspace.md.',
    );
  }
  if (ours.length === 0 && !project.has('waybill.base') && !project.has('tools/cli.ts')) {
    throw new Refusal(
      "package.json depends on none of Waybill's packages, so there is nothing to upgrade.",
    );
  }
  const path = ours.length > 0 ? RECORD : COPY_RECORD;
  if (path === COPY_RECORD && !project.has(path) && !project.has('waybill.base')) {
    throw new Refusal(
      `The workspace has no ${path}, so release 0.1.0 made it. Bring it to 0.2.0 (commit ` +
        `${LAST_COPY.slice(0, 7)}) first, commit that, and run this command again:\n` +
        `  npx --no-audit --allow-git=all --package "<the template's Git URL>#${LAST_COPY}" waybill upgrade`,
    );
  }
  const record = project.has(path) ? project.json(path) : undefined;
  if (/^\d+\.\d+\.\d+/.test(record?.version)) return record;
  throw new Refusal(`${path} does not say which release the project has. Restore it from Git.`);
}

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
