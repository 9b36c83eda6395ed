import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CLI = join('tools', 'cli.ts');

/** @returns {string | undefined} The nearest workspace at or above `directory`. */
export function findWorkspace(directory) {
  if (existsSync(join(directory, 'services.json')) && existsSync(join(directory, CLI))) {
    return directory;
  }
  return directory === dirname(directory) ? undefined : findWorkspace(dirname(directory));
}
