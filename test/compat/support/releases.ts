import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

export const RELEASES = resolve('test/compat/releases');
export const CHECKSUMS = 'SHA256SUMS';

export interface Release {
  name: string;
  folder: string;
}

export function releases(): Release[] {
  const names = existsSync(RELEASES) ? readdirSync(RELEASES) : [];
  return names.filter((it) => !it.startsWith('.')).map((name) => releaseNamed(name));
}

export const releaseNamed = (name: string): Release => ({ name, folder: join(RELEASES, name) });

export const readText = (folder: string, file: string) => readFileSync(join(folder, file), 'utf8');
export const readJson = (folder: string, file: string) => JSON.parse(readText(folder, file));

/** Relative to `folder`, and sorted. */
export function filesUnder(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

/** In the format of `sha256sum`. */
export function checksumsOf(folder: string) {
  return filesUnder(folder)
    .filter((file) => file !== CHECKSUMS && !file.endsWith('.DS_Store'))
    .map((file) => `${hash('sha256', readFileSync(join(folder, file)))}  ${file}\n`)
    .join('');
}
