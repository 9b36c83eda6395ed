import { Command } from 'commander';
import { registerBuild } from './build/commands.js';
import { registerConsole } from './console/commands.js';
import { registerContracts } from './contracts/commands.js';
import { registerDocker } from './docker/commands.js';
import { registerGenerate } from './generate/commands.js';
import { registerLibraryMigration, registerMigration } from './migration/commands.js';
import { registerOps } from './ops/commands.js';
import { registerRefactor } from './refactor/commands.js';
import { registerSchema } from './schema/commands.js';
import { registerStack } from './stack/commands.js';
import { registerSync } from './sync/commands.js';
import { registerTest } from './test-command/commands.js';
import { CommandError } from './workspace/command-error.js';
import { loadEnvFile } from './workspace/env-file.js';
import { findWorkspace } from './workspace/find-workspace.js';

const workspace = findWorkspace(process.cwd());

const program = new Command('waybill')
  .description(
    workspace ? 'Runs, extends and operates this workspace.' : 'Operates and tests this service.',
  )
  .showHelpAfterError('Add --help to see the usage.');

// Each area declares its commands here and imports the code behind one only when it runs.
const ofWorkspace = workspace ? program : new Command();
registerStack(ofWorkspace);
registerBuild(ofWorkspace);
registerGenerate(ofWorkspace);
registerRefactor(ofWorkspace);
registerSchema(ofWorkspace);
registerContracts(ofWorkspace);
registerDocker(ofWorkspace);
registerSync(ofWorkspace);
if (!workspace) for (const command of ofWorkspace.commands) refuse(command.name());
(workspace ? registerMigration : registerLibraryMigration)(program);
registerOps(program);
registerConsole(program);
registerTest(program);
program
  .command('upgrade')
  .description('bring this project to a newer release; run it from that template')
  .allowUnknownOption()
  .allowExcessArguments()
  .action(() => {
    throw new CommandError(
      'An upgrade comes from the newer template, so run its command in this folder:\n' +
        '  npx --no-audit --allow-git=all --package <Git URL or tarball> waybill upgrade\n' +
        '  node <clone>/tools/bin/waybill.mjs upgrade',
    );
  });

// A reader such as `head` may leave early, which is no failure of the command.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  // Another project's .env is written for its own app, where API_TOKEN may be a secret of any kind.
  if (workspace) {
    process.chdir(workspace);
    await loadEnvFile('.env', process.env);
  }
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof CommandError ? error.message : error);
  process.exit(1);
}

function refuse(name: string): void {
  program
    .command(name, { hidden: true })
    .helpOption(false)
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw new CommandError(
        `"${name}" works only in a workspace that \`waybill new\` has made, and this is not one.`,
      );
    });
}
