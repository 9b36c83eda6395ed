import { execaNode } from 'execa';
import { CommandError } from './command-error.js';

// Imported before the TypeScript loader starts, their thousand files do not pass through its thread.
const SERVICE_PACKAGES = [
  'core',
  'platform-express',
  'microservices',
  'typeorm',
  'graphql',
  'apollo',
];

/** Runs a TypeScript file that loads services, in a process of its own. `subject` names it in errors. */
export async function runOnServices(args: string[], subject: string, cwd = '.'): Promise<void> {
  const nodeOptions = SERVICE_PACKAGES.map((name) => `--import=@nestjs/${name}`);
  const run = await execaNode('tools/bin/run.mjs', args, { cwd, nodeOptions, reject: false });
  if (run.failed) throw new CommandError(`Cannot read ${subject}:\n${run.stderr}`);
}
