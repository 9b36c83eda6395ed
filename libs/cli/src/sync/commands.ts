import type { Command } from 'commander';

export function registerSync(program: Command): void {
  program
    .command('sync')
    .description('write the Nest, Compose and Kubernetes files that follow from services.json')
    .action(async () => {
      const { writeDerivedFiles } = await import('./derived-files.js');
      const changed = await writeDerivedFiles();
      console.log(changed.length > 0 ? changed.join('\n') : 'Every file is up to date.');
    });
}
