import { Command, Option } from 'commander';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killChildren } from '../../tools/stack/child.js';
import { stopRequested } from '../../tools/stack/stop-request.js';
import { numberBetween } from '../support/options.js';
import { FAULTS } from './faults.js';
import { createReport, printReport } from './report.js';
import { run, type RunOptions } from './run.js';
import { SABOTAGE } from './sabotage.js';

const { json, keep, ...options } = new Command('npm run test:chaos --')
  .description('Runs two services under load and faults. Exits with 1 if the outcome is wrong.')
  .option('--seed <n>', 'decides the faults and the load', numberBetween(0, 2 ** 32), 1)
  .option('--seconds <s>', 'how long the load lasts', numberBetween(10, 3600), 300)
  .option('--json <file>', 'also write the report here')
  .option('--keep', 'keep the logs and data of a run that passes, too')
  .addOption(
    new Option('--faults <kinds...>', 'only these, each at least once').choices(
      Object.keys(FAULTS),
    ),
  )
  .addOption(new Option('--sabotage <what>', 'remove a safeguard').choices(Object.keys(SABOTAGE)))
  .parse()
  .opts<RunOptions & { json?: string; keep?: boolean }>();

const directory = await mkdtemp(join(tmpdir(), 'waybill-chaos-'));
let ending: 'passed' | 'failed' | 'interrupted' = 'failed';
try {
  console.log(`Starting three brokers, Postgres and six instances in ${directory}`);
  const outcome = await Promise.race([run(options, directory), stopRequested()]);
  if (outcome) {
    const report = createReport(options, outcome);
    printReport(report);
    if (json) await writeFile(json, `${JSON.stringify(report, null, 2)}\n`);
    if (report.problems.length === 0) ending = 'passed';
  } else {
    ending = 'interrupted';
  }
} catch (error) {
  console.error(error);
}
await killChildren();
if (keep || ending === 'failed') console.log(`The logs and data stay in ${directory}`);
else await rm(directory, { recursive: true, force: true, maxRetries: 5 });
process.exit(ending === 'passed' ? 0 : 1);
