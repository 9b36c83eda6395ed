// `waybill init`. Plain JavaScript with no imports of packages: it runs before any install.
import { parseArgs } from 'node:util';
import { readRelease } from '../release/release.mjs';
import { main, Refusal, userFolder } from '../shared/programs.mjs';
import { addPackages } from './add-packages.mjs';
import { refuseTakenNames } from './names.mjs';
import { nextSteps } from './next-steps.mjs';
import { obstacles } from './obstacles.mjs';
import { missingPeers } from './peers.mjs';
import { readProject } from './project.mjs';

const USAGE = `Usage: waybill init

Adds the library and the waybill command to the Nest project that you are in. It puts them in vendor/,
installs them with the packages that they need, and prints the lines to add. It edits no source file.`;

await main(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    options: { help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) console.log(USAGE);
  else if (positionals.length === 0) await init();
  else throw new Refusal(USAGE);
});

async function init() {
  const project = readProject(userFolder());
  refuseTakenNames(project);
  const release = await readRelease();
  const peers = missingPeers(project, release);
  const { done, vendored } = addPackages(project, release, peers);
  console.log([...done, nextSteps(project, peers), ...obstacles(project, vendored)].join('\n\n'));
}
