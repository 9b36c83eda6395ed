import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from './files.js';

interface Manifest {
  name: string;
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** The package.json in `root`. Like npm, this accepts a byte-order mark. */
export function readManifest(root = '.'): Manifest {
  const path = join(root, 'package.json');
  return parseConfig<Manifest>(path, readFileSync(path, 'utf8'));
}
