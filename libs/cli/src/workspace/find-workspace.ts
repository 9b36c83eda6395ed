import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The nearest folder at or above `directory` that has a services.json. */
export function findWorkspace(directory: string): string | undefined {
  if (existsSync(join(directory, 'services.json'))) return directory;
  return directory === dirname(directory) ? undefined : findWorkspace(dirname(directory));
}
