import type { Command } from 'commander';

export function registerMigration(program: Command): void {
  const migration = program.command('migration').description("change a service's tables");

  migration
    .command('generate')
    .description('write the migration that brings the tables in line with the entities')
    .argument('<service>')
    .argument('[name]', 'what it does, such as add-due-date', 'update-tables')
    .option('--empty', 'write one with no statements, to fill in by hand', false)
    .action(async (service: string, name: string, { empty }: { empty: boolean }) => {
      const { generateMigration } = await import('./generate.js');
      console.log(await generateMigration(service, name, { empty }));
    });

  migration
    .command('run')
    .description("run the pending migrations on DATABASE_URL, or else the local stack's database")
    .argument('<service>')
    .action(async (service: string) => {
      const { runMigrations } = await import('./run-and-revert.js');
      console.log(await runMigrations(service));
    });

  migration
    .command('revert')
    .description('undo the last migration that ran there')
    .argument('<service>')
    .action(async (service: string) => {
      const { revertMigration } = await import('./run-and-revert.js');
      console.log(await revertMigration(service));
    });
}

/** For an app that `waybill init` has added the library to. It runs its own migrations itself. */
export function registerLibraryMigration(program: Command): void {
  program
    .command('migration')
    .description("change the library's tables ahead of a deploy")
    .command('run')
    .description("run the library's pending migrations on DATABASE_URL")
    .argument('<service>', 'the name that it gives to ServiceModule, or its id if it has one')
    .action(async (service: string) => {
      const { runLibraryMigrations } = await import('./run-and-revert.js');
      console.log(await runLibraryMigrations(service));
    });
}
