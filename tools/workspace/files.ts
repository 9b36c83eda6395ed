import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/** The exports of one of the workspace's own modules. */
export function importFile<Exports = Record<string, unknown>>(path: string): Promise<Exports> {
  return import(pathToFileURL(resolve(path)).href) as Promise<Exports>;
}
