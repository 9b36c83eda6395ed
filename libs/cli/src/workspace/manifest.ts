import { join } from 'node:path';
import { parseConfig } from './files.js';
import { readText } from './text.js';

interface Manifest {
  name?: string;
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** The package.json in `root`. */
export function readManifest(root = '.'): Manifest {
  const path = join(root, 'package.json');
  return parseConfig<Manifest>(path, readText(path));
}
