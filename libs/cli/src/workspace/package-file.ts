import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('.', import.meta.url)).replace(
  /(src|dist\/esm)\/workspace\/$/,
  '',
);

/** A file of this package, wherever it is installed. */
export function packageFile(path: string): string {
  return join(ROOT, path);
}

/** One of this package's modules, as built, for another process or the bundler to load. */
export function builtModule(name: string): string {
  return packageFile(`dist/esm/${name}.js`);
}
