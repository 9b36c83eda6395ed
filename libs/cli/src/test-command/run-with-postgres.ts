import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setup } from '../testing/postgres-setup.js';
import { CommandError } from '../workspace/command-error.js';

/** Resolves to the command's exit code, once the server and its data are gone. */
export async function runWithPostgres(command: string, args: string[]): Promise<number> {
  let child: ChildProcess | undefined;
  let interruption: NodeJS.Signals | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      interruption = signal;
      child?.kill(signal);
    });
  }

  const teardown = await setup();
  try {
    if (interruption) return codeOf(interruption);
    child = spawn(command, args, { stdio: 'inherit' });
    const [code, signal] = (await once(child, 'exit').catch((error: NodeJS.ErrnoException) => {
      const reason = error.code === 'ENOENT' ? 'there is no such program' : error.message;
      throw new CommandError(`Cannot run ${JSON.stringify(command)}: ${reason}.`);
    })) as [number | null, NodeJS.Signals];
    return code ?? codeOf(signal);
  } finally {
    await teardown?.();
  }
}

/** As a shell reports it. */
function codeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
