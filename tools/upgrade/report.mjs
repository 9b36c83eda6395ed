import { compareVersions } from './releases.mjs';

export const UNDO = 'git restore . && git clean -fd';

const CHANGELOG = 'node_modules/@app/cli/CHANGELOG.md';

/** @returns {string} How many files change, and the plan's notes. */
export function describePlan({ files, notes }, listsAll) {
  const paths = [...files.keys()].sort((a, b) => (a < b ? -1 : 1));
  const counts = Object.entries({
    written: paths.filter((path) => files.get(path)),
    removed: paths.filter((path) => !files.get(path)),
  }).map(([label, list]) => [`Files ${label}: ${list.length}`, ...(listsAll ? list : [])]);
  return [...counts, ...notes].map((lines) => `  ${lines.join('\n    ')}`).join('\n');
}

/** @returns {string} A numbered list for the user. */
export function describeWhatIsLeft({ dryRun, tasks, commands, changelog, from }) {
  const releaseSteps = stepsIn(changelog)
    .filter(({ version }) => compareVersions(from.version, version) < 0)
    .map(({ version, steps }) => [
      `Take the steps that ${version} needs (${CHANGELOG} has them with links):`,
      ...steps.replaceAll(/\[([^\]]+)\]\(.+?\)/g, '$1').split('\n'),
    ]);
  const all = [
    ...tasks,
    ...(commands.length > 0 ? [['Run what the upgrade could not:', ...commands]] : []),
    ...releaseSteps,
    ['Run your linter, type check and tests.'],
    [`Review the changes and commit them. To undo them, run in the project's root: ${UNDO}`],
  ];
  return [
    dryRun
      ? 'This was a dry run, and nothing has changed. The upgrade would leave this to do:'
      : 'The files are upgraded. Left to do:',
    ...all.map((lines, index) => `  ${index + 1}. ${lines.join('\n       ')}`),
  ].join('\n');
}

/** @returns {{ version: string, steps: string }[]} Each release's "To upgrade", oldest first. */
function stepsIn(changelog) {
  return changelog
    .split(/^## /m)
    .flatMap((section) => {
      const steps = section.split(/^### /m).find((part) => part.startsWith('To upgrade\n'));
      return steps
        ? { version: section.split(/\s/)[0], steps: steps.replace(/.*/, '').trim() }
        : [];
    })
    .reverse();
}
