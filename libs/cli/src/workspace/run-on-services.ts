import { execaNode } from 'execa';
import { CommandError } from './command-error.js';
import { builtModule } from './package-file.js';

// Imported before the TypeScript loader starts, their thousand files do not pass through its thread.
export const SERVICE_PACKAGES = [
  '@app/platform/service',
  '@app/platform/graphql',
  '@apollo/subgraph',
];

/** Runs a module of ours that loads services, in a process of its own. `subject` names it in errors. */
export async function runOnServices(
  [module, ...args]: [string, ...string[]],
  subject: string,
  cwd = '.',
): Promise<void> {
  const nodeOptions = SERVICE_PACKAGES.map((name) => `--import=${name}`);
  const run = await execaNode(builtModule(module), args, { cwd, nodeOptions, reject: false });
  if (run.failed) throw new CommandError(`Cannot read ${subject}:\n${run.stderr}`);
}
