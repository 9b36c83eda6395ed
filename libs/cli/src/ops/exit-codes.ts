import { CommandError } from '../workspace/command-error.js';

export const EXIT_CODES = `
Exit codes:
  0  done
  1  bad usage, a refusal or a failure
  2  no such job, or nothing to act on
  3  the gateway or a service does not answer`;

export class NothingFound extends CommandError {}
export class Unreachable extends CommandError {}

/** Sets the code and lets the process end by itself, so that piped output is never cut short. */
export async function withExitCode(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    console.error(error.message);
    process.exitCode = error instanceof Unreachable ? 3 : error instanceof NothingFound ? 2 : 1;
  }
}
