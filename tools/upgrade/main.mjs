// `waybill upgrade`. Plain JavaScript with no imports of packages: it runs before any install.
import { parseArgs } from 'node:util';
import { main, Refusal, userFolder } from '../new/programs.mjs';
import { recordFiles, thisRelease } from '../new/record.mjs';
import { noteUncommitted, readTemplate, textOf } from '../new/template.mjs';
import { workspaceFiles } from '../new/workspace.mjs';
import { apply } from './apply.mjs';
import { findBase, withoutOwnServices } from './base.mjs';
import { markHandEdits } from './derived.mjs';
import { planUpgrade } from './plan.mjs';
import { isOlder, nameOf } from './releases.mjs';
import { describePlan, describeWhatIsLeft, UNDO } from './report.mjs';
import { Workspace } from './workspace.mjs';

const USAGE = `Usage: waybill upgrade [--base <ref>] [--dry-run]

Brings the workspace that you are in to this template's release, and keeps your changes.

  --base <ref>  the template's commit that made the workspace, if it has no record of that
  --dry-run     show the plan, and change nothing`;

/** Files have changed, but a conflict or a step that failed waits for the user. */
const UNFINISHED = 2;

await main(async (args) => {
  const { values } = parseArgs({
    args,
    options: {
      base: { type: 'string' },
      'dry-run': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) console.log(USAGE);
  else await upgrade(values.base, values['dry-run']);
});

async function upgrade(ref, dryRun) {
  const workspace = new Workspace(userFolder());
  const base = await findBase(workspace, ref);
  const template = readTemplate();
  const release = thisRelease(template);
  if (isOlder(release, base.release)) {
    throw new Refusal(
      `The workspace is at ${nameOf(base.release)}, and this template is older: ${nameOf(release)}. ` +
        'A downgrade is not possible. Run the command from a newer template.',
    );
  }

  noteUncommitted();
  const target = workspaceFiles(template, base.options);
  const plan = planUpgrade(workspace, withoutOwnServices(base.files, target), target);
  if (plan.steps.length === 0 && base.isRecorded && release.version === base.release.version) {
    console.log(`The workspace is up to date with ${nameOf(release)}.`);
    return;
  }
  const steps = markHandEdits(workspace, plan.steps).sort((a, b) => (a.path < b.path ? -1 : 1));
  workspace.checkThatGitCanUndo(steps);

  console.log(
    `From ${nameOf(base.release)} to ${nameOf(release)}:\n\n${describePlan(steps, dryRun)}\n`,
  );
  let commands = [];
  try {
    const record = recordFiles(release, base.options, target);
    if (!dryRun) commands = apply(workspace, { ...plan, steps }, record);
  } catch (error) {
    console.error(error.code ? error.message : error);
    console.error(`The upgrade stopped halfway. Undo it before you try again: ${UNDO}`);
    process.exitCode = UNFINISHED;
    return;
  }
  const conflicts = steps.filter(({ action }) => action === 'conflict');
  const changelog = textOf(template, 'CHANGELOG.md');
  console.log(describeWhatIsLeft({ dryRun, conflicts, commands, changelog, from: base.release }));
  if (!dryRun && conflicts.length + commands.length > 0) process.exitCode = UNFINISHED;
}
