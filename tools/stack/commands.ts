import type { Command } from 'commander';
import { wholeNumber } from '../workspace/whole-number.js';
import type { StartOptions } from './start.js';

const MOST_REPLICAS = 20;

export function registerStack(program: Command): void {
  program
    .command('start')
    .description('run Kafka, Postgres and every app on this machine, until Ctrl-C')
    .option('--replicas <n>', 'instances of each service', wholeNumber(1, MOST_REPLICAS), 1)
    .option('--no-demo', 'do not drive sample transports')
    .option('--watch', 'restart an app when its code changes', false)
    .action(async (options: StartOptions) => {
      const { start } = await import('./start.js');
      await start(options);
    });
}
