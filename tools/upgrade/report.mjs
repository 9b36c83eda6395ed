import { CHANGELOG } from '../new/docs.mjs';
import { compareVersions } from './releases.mjs';

const ACTIONS = {
  add: 'added',
  replace: 'replaced',
  remove: 'removed',
  derive: 'written again from your services',
  merge: 'merged with your changes',
  keep: 'kept as you wrote them',
  'leave out': 'left out, because you deleted them or their folder',
  conflict: 'in conflict',
};
export const UNDO = 'git restore . && git clean -fd';

/** These are hundreds, and nothing of the user's is in them. */
const ROUTINE = ['add', 'replace', 'remove'];

/** @returns {string} How many files each action has, and which. */
export function describePlan(steps, listsAll) {
  return Object.entries(ACTIONS)
    .flatMap(([action, label]) => {
      const own = steps.filter((step) => step.action === action);
      if (own.length === 0) return [];
      const listed = listsAll || !ROUTINE.includes(action) ? own : [];
      const line = ({ path, remove }) =>
        `    ${path}${remove && remove !== path ? ` (moved from ${remove})` : ''}`;
      return [`  Files ${label}: ${own.length}`, ...listed.map(line)];
    })
    .join('\n');
}

/** @returns {string} A numbered list for the user. */
export function describeWhatIsLeft({ dryRun, conflicts, commands, changelog, from }) {
  const releaseSteps = stepsIn(changelog)
    .filter(({ version }) => compareVersions(from.version, version) < 0)
    .map(({ version, steps }) => [
      `Take the steps that ${version} needs (${CHANGELOG} has them with links):`,
      ...steps.replaceAll(/\[([^\]]+)\]\(.+?\)/g, '$1').split('\n'),
    ]);
  const tasks = [
    conflicts.length > 0 && [
      'Settle the conflicts:',
      ...conflicts.map(({ path, reason }) => `${path}: ${reason}`),
    ],
    commands.length > 0 && ['Run what the upgrade could not:', ...commands],
    ...releaseSteps,
    ['Run npm run lint, npm run typecheck and npm test.'],
    [`Review the changes and commit them. To undo them, run in the workspace's root: ${UNDO}`],
  ].filter(Boolean);
  return [
    dryRun
      ? 'This was a dry run, and nothing has changed. The upgrade would leave this to do:'
      : 'The files are upgraded. Left to do:',
    ...tasks.map((lines, index) => `  ${index + 1}. ${lines.join('\n       ')}`),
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
