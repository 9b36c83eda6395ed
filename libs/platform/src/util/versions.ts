import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** For an error: a package's title, with the version that is installed where the process runs. */
export function versionOf(name: string, title = name): string {
  // By its folder, since not every package exports its package.json.
  const folders = createRequire(join(process.cwd(), 'main.js')).resolve.paths(name) ?? [];
  const manifest = folders.map((it) => join(it, name, 'package.json')).find(existsSync);
  if (!manifest) return `This version of ${title}`;
  return `${title} ${(JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version}`;
}
