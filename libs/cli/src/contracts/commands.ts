import type { Command } from 'commander';

export function registerContracts(program: Command): void {
  const contracts = program
    .command('contracts')
    .description("check and share the schemas of the workspace's topics and jobs");

  contracts
    .command('check')
    .description('fail if a change would break a running release, or strand what it has stored')
    .requiredOption('--against <ref>', 'the Git branch, tag or commit to compare the files with')
    .action(async ({ against }: { against: string }) => {
      const { checkContracts } = await import('./check.js');
      await checkContracts(against);
    });

  contracts
    .command('export')
    .description('write the topics, their publishers and their consumers as AsyncAPI 3')
    .requiredOption('--out <file>', 'JSON if the name ends in .json, and otherwise YAML')
    .action(async ({ out }: { out: string }) => {
      const { exportContracts } = await import('./asyncapi.js');
      await exportContracts(out);
    });
}
