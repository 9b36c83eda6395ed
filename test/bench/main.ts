import { Command, InvalidArgumentError } from 'commander';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killChildren } from '../../libs/cli/src/stack/child.js';
import { stopRequested } from '../../libs/cli/src/stack/stop-request.js';
import { numberBetween } from '../support/options.js';
import { Lab, type Options } from './harness/lab.js';
import { race, type Result } from './harness/race.js';
import { describeSetting, tabulate } from './harness/report.js';
import { buildContestants, installPeers, startServers } from './harness/set-up.js';
import { bigInbox } from './workloads/big-inbox.js';
import { drain, drain10x, hotGroup } from './workloads/drain.js';
import { graphql } from './workloads/graphql.js';
import { history } from './workloads/history.js';
import { hotKey } from './workloads/hot-key.js';
import { latency } from './workloads/latency.js';
import { manyTypes } from './workloads/many-types.js';
import { memory } from './workloads/memory.js';
import { network } from './workloads/network.js';
import { pipeline } from './workloads/pipeline.js';
import { processStep, sleepingProcesses } from './workloads/processes.js';
import { replicas } from './workloads/replicas.js';
import { sample } from './workloads/sample.js';
import { soak, steady } from './workloads/steady.js';
import { limit, tenants } from './workloads/tenants.js';
import { transactions } from './workloads/transactions.js';

const FAMILIES = [
  [drain, drain10x, hotGroup, latency, steady, transactions],
  [manyTypes],
  [processStep, sleepingProcesses],
  [hotKey, tenants, limit],
  [pipeline, network, bigInbox, history, graphql, replicas, sample, memory, soak],
].flat();
const NAMES = FAMILIES.flat().map(({ name }) => name);

function parseNames(text: string) {
  const names = text.split(',');
  if (names.every((name) => NAMES.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${NAMES.join(', ')}.`);
}

const { json, only, ...options } = new Command('npm run bench --')
  .description('Measures Waybill beside its peers. Exits with 1 if a run does its work wrongly.')
  .option('--json <file>', 'also write the results here')
  .option('--only <names>', 'these rows, separated by commas', parseNames)
  .option('--scale <factor>', 'multiplies counts and durations', numberBetween(0.001, 10), 1)
  .option('--rounds <n>', 'the runs behind each median', numberBetween(1, 99), 3)
  .option('--soak-minutes <n>', 'add a soak of this length', numberBetween(0.1, 1440))
  .option('--profile <dir>', "save CPU profiles of Waybill's processes, and print their tops")
  .option('--waybill-only', 'leave out the peers')
  .parse()
  .opts<Options & { json?: string; only?: string[] }>();

const soakNames = soak.map(({ name }) => name);
const chosen = new Set(only ?? NAMES.filter((name) => !soakNames.includes(name)));
if (!only && process.env.KAFKA_BROKERS) {
  console.log("Leaving out the network's rows, which need the benchmark's own broker");
  for (const { name } of network) chosen.delete(name);
}
if (options.soakMinutes) for (const name of soakNames) chosen.add(name);

const directory = await mkdtemp(join(tmpdir(), 'waybill-bench-'));
let lab: Lab | undefined;
let stopped = false;

/** Tells whether every run was sound. A family that fails does not cost the others' figures. */
async function benchmark() {
  const results: Result[] = [];
  const save = async () => json && writeFile(json, `${JSON.stringify(results, null, 2)}\n`);
  // First of all, so that a path that cannot be written costs no time.
  await save();
  await installPeers();
  await buildContestants(directory);
  lab = new Lab(options, await startServers(directory), directory);
  const setting = await describeSetting(lab);
  await lab.topics.connect();

  for (const family of FAMILIES) {
    const rows = family.filter(({ name }) => chosen.has(name));
    try {
      results.push(...(await race(lab, rows)));
    } catch (error) {
      if (stopped) return false;
      console.error(error);
    }
    await lab.endFamily();
    await save();
  }
  console.log(`${tabulate(results)}\n${setting}`);
  return results.length === chosen.size;
}

const sound = await Promise.race([benchmark().catch(console.error), stopRequested()]);
stopped = true;
await lab?.close();
await killChildren();
await rm(directory, { recursive: true, force: true, maxRetries: 5 });
process.exit(sound ? 0 : 1);
