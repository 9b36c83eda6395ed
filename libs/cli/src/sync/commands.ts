import type { Command } from 'commander';

export function registerSync(program: Command): void {
  program
    .command('sync')
    .description('write the Nest, Compose and Kubernetes files that follow from services.json')
    .option('--check', 'write nothing; fail if a file is out of date')
    .action(async ({ check }: { check?: boolean }) => {
      const { checkDerivedFiles, writeDerivedFiles } = await import('./derived-files.js');
      const { checkIds } = await import('../workspace/service-ids.js');
      await checkIds();
      if (check) checkDerivedFiles();
      const changed = check ? [] : await writeDerivedFiles();
      console.log(changed.length > 0 ? changed.join('\n') : 'Every file is up to date.');
    });
}
