import { Command } from 'commander';
import { registerBuild } from './build/commands.js';
import { registerContracts } from './contracts/commands.js';
import { registerDocker } from './docker/commands.js';
import { registerGenerate } from './generate/commands.js';
import { registerMigration } from './migration/commands.js';
import { registerOps } from './ops/commands.js';
import { registerSchema } from './schema/commands.js';
import { registerStack } from './stack/commands.js';
import { registerSync } from './sync/commands.js';
import { CommandError } from './workspace/command-error.js';
import { loadEnvFile } from './workspace/env-file.js';
import { findWorkspace } from './workspace/find-workspace.js';

const program = new Command('waybill')
  .description('Runs, extends and operates this workspace.')
  .showHelpAfterError('Add --help to see the usage.');

// Each area declares its commands here and imports the code behind one only when it runs.
registerStack(program);
registerBuild(program);
registerGenerate(program);
registerMigration(program);
registerSchema(program);
registerContracts(program);
registerDocker(program);
registerSync(program);
registerOps(program);
program
  .command('upgrade')
  .description('bring this workspace to a newer release; run it from that template')
  .allowUnknownOption()
  .allowExcessArguments()
  .action(() => {
    throw new CommandError(
      'An upgrade comes from the newer template, so run its command in this folder:\n' +
        '  npx --allow-git=all --package <Git URL or tarball> waybill upgrade\n' +
        '  node <clone>/tools/bin/waybill.mjs upgrade',
    );
  });

// A reader such as `head` may leave early, which is no failure of the command.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

process.chdir(findWorkspace(process.cwd()) ?? '.');

try {
  await loadEnvFile('.env', process.env);
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof CommandError ? error.message : error);
  process.exit(1);
}
