import type { Command } from 'commander';

export function registerTest(program: Command): void {
  program
    .command('test')
    .description('run a command with POSTGRES_URL on a throwaway Postgres, for the test kit')
    .usage('-- <command> [arguments...]')
    .argument('<command>', 'such as jest, or vitest')
    .argument('[arguments...]')
    .allowUnknownOption()
    .action(async (command: string, args: string[]) => {
      const { runWithPostgres } = await import('./run-with-postgres.js');
      process.exitCode = await runWithPostgres(command, args);
    });
}
