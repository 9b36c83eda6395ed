import type { Command } from 'commander';
import type { Changes } from '../generate/changes.js';

const DRY_RUN = ['--dry-run', 'show the changes, and make none'] as const;

interface Options {
  dryRun?: boolean;
  force?: boolean;
}

export function registerRefactor(program: Command): void {
  program
    .command('rename')
    .description('give a service another name')
    .command('service <old> <new>')
    .description('rename it in every file; it keeps its database and its place in each topic')
    .option(...DRY_RUN)
    .action(async (from: string, to: string, options: Options) => {
      const { renameService } = await import('./rename-service.js');
      await run((changes) => renameService(changes, from, to), options);
    });

  const remove = program.command('remove').description('take out a service, or its example');
  remove
    .command('service <name>')
    .description('remove it from the workspace; its database, topics and consumer groups stay')
    .option(...DRY_RUN)
    .action(async (name: string, options: Options) => {
      const { removeService } = await import('./remove-service.js');
      await run((changes) => removeService(changes, name), options);
    });
  remove
    .command('example <service>')
    .description('remove the example that a generated service came with')
    .option(...DRY_RUN)
    .option('--force', 'also if you have edited or used it; edited files are set aside')
    .action(async (name: string, options: Options) => {
      const { removeExample } = await import('./remove-example.js');
      await run((changes) => removeExample(changes, name, options), options);
      if (options.dryRun) return;
      const { writeSchemas } = await import('../schema/schemas.js');
      await writeSchemas([name]).catch((error: Error) => {
        console.warn(`\nMend this, and then run "npm run waybill -- schema". ${error.message}`);
      });
    });
}

/** `plan` gives what the user should know. A dry run says that too, since it may change their mind. */
async function run(
  plan: (changes: Changes) => Promise<string[]>,
  { dryRun }: Options,
): Promise<void> {
  const { Changes } = await import('../generate/changes.js');
  const changes = new Changes();
  const notes = await plan(changes);
  const description = await changes.describe({ diffs: dryRun });
  if (dryRun) notes.push('A dry run: no file was changed.');
  else await changes.write();
  console.log([description, ...notes].join('\n\n'));
}
