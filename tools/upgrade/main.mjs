// `waybill upgrade`. Plain JavaScript with no imports of packages: it runs before any install.
import { parseArgs } from 'node:util';
import { readRelease } from '../release/release.mjs';
import { RECORD } from '../release/vendor.mjs';
import { textOf } from '../shared/files.mjs';
import { main, Refusal, userFolder } from '../shared/programs.mjs';
import { apply } from './apply.mjs';
import { planConversion } from './convert/conversion.mjs';
import { Plan } from './plan.mjs';
import { Project } from './project.mjs';
import { isOlder, nameOf, releaseOf } from './releases.mjs';
import { describePlan, describeWhatIsLeft, UNDO } from './report.mjs';
import { ourDependencies, planSwap } from './swap.mjs';

const USAGE = `Usage: waybill upgrade [--dry-run]

Brings the workspace or the Nest project that you are in to this release.

  --dry-run  show the plan, and change nothing`;

/** Files have changed, but an edit to carry over or a step that failed waits for the user. */
const UNFINISHED = 2;

await main(async (args) => {
  const { values } = parseArgs({
    args,
    options: { 'dry-run': { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) console.log(USAGE);
  else await upgrade(values['dry-run'] === true);
});

async function upgrade(dryRun) {
  const project = new Project(userFolder());
  const from = releaseOf(project);
  project.checkClean();
  const release = await readRelease();
  if (isOlder(release.record, from)) {
    throw new Refusal(
      `The project is at ${nameOf(from)}, and this release is older: ${nameOf(release.record)}. ` +
        'A downgrade is not possible. Run the command of a newer release.',
    );
  }

  const plan = new Plan(project);
  if (ourDependencies(project).length > 0) planSwap(plan, release);
  else planConversion(plan, release, { ...from, dryRun });
  if ([...plan.files.keys()].every((path) => path === RECORD)) {
    console.log(`The project is up to date with ${nameOf(release.record)}.`);
    return;
  }
  plan.admitVendor();
  project.checkThatGitCanUndo([...plan.files.keys(), ...plan.overwritten]);

  console.log(
    `From ${nameOf(from)} to ${nameOf(release.record)}:\n\n${describePlan(plan, dryRun)}\n`,
  );
  let commands = [];
  try {
    if (!dryRun) commands = apply(plan);
  } catch (error) {
    console.error(error.code ? error.message : error);
    console.error(`The upgrade stopped halfway. Undo it before you try again: ${UNDO}`);
    process.exitCode = UNFINISHED;
    return;
  }
  const changelog = textOf(release.template, 'CHANGELOG.md');
  console.log(describeWhatIsLeft({ dryRun, tasks: plan.tasks, commands, changelog, from }));
  if (!dryRun && plan.tasks.length + commands.length > 0) process.exitCode = UNFINISHED;
}
