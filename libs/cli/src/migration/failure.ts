import { CommandError } from '../workspace/command-error.js';

/** A failed statement, entity or connection is the user's to put right, and needs no stack trace. */
export function explain(what: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error instanceof CommandError) throw error;
    throw new CommandError(`${what}: ${error.message || error.code}`);
  };
}
