import type { Command } from 'commander';
import { withExitCode } from '../ops/exit-codes.js';
import { wholeNumber } from '../workspace/whole-number.js';

export function registerConsole(program: Command): void {
  program
    .command('console')
    .description("serve one service's console on this machine, until Ctrl-C; needs no gateway")
    .requiredOption('--url <url>', "the service's address, such as http://127.0.0.1:3000")
    .option('--port <n>', 'default: any that is free', wholeNumber(1, 65_535))
    .action(({ url, port }: { url: string; port?: number }) =>
      withExitCode(async () => (await import('./serve.js')).serveConsole(url, port)),
    );
}
