import type { Command } from 'commander';
import { wholeNumber } from '../workspace/whole-number.js';
import type { StartOptions } from './start.js';

const MOST_INSTANCES = 20;

export function registerStack(program: Command): void {
  program
    .command('start')
    .description('run Kafka, Postgres and every app on this machine, until Ctrl-C')
    .option('--replicas <n>', 'instances of each service', wholeNumber(1, MOST_INSTANCES), 1)
    .option('--only <services>', 'run just these and the gateway, such as a,b', addNames)
    .option('--debug <service>', "open Node's inspector for it, on 127.0.0.1")
    .option('--no-demo', 'do not drive sample transports')
    .option('--watch', 'follow changes to the code and to services.json', false)
    .action(async (options: StartOptions) => {
      const { start } = await import('./start.js');
      await start(options);
    });

  program
    .command('run')
    .description("run a script inside a service's module, with no consumers and no port")
    .argument('<service>')
    .argument('<file>', "its default export is called with the service's app and the arguments")
    .argument('[arguments...]')
    .allowUnknownOption()
    .action(async (service: string, file: string, args: string[]) => {
      const { runScript } = await import('./run-script.js');
      await runScript(service, file, args);
    });
}

function addNames(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(',').map((name) => name.trim())];
}
