import { InvalidArgumentError, type Command } from 'commander';
import type { StartOptions } from './start.js';

const MOST_REPLICAS = 20;

export function registerStack(program: Command): void {
  program
    .command('start')
    .description('run Kafka, Postgres and every app on this machine, until Ctrl-C')
    .option('--replicas <n>', 'instances of each service', parseReplicas, 1)
    .option('--no-demo', 'do not drive sample transports')
    .option('--watch', 'restart an app when its code changes', false)
    .action(async (options: StartOptions) => {
      const { start } = await import('./start.js');
      await start(options);
    });
}

function parseReplicas(text: string): number {
  const replicas = Number(text);
  if (Number.isInteger(replicas) && replicas >= 1 && replicas <= MOST_REPLICAS) return replicas;
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MOST_REPLICAS}.`);
}
