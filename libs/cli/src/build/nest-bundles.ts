import { basename, dirname } from 'node:path';
import type { Configuration } from '@rspack/core';
import { libraryBundle, serverBundle } from './bundles.js';

/** Makes `nest build <app>` and `nest start <app>` produce the same bundles as `npm run build`. */
export function nestBundle({ output }: { output: { filename: string } }): Configuration {
  const bundle = output.filename.startsWith('libs/') ? libraryBundle : serverBundle;
  return bundle(basename(dirname(output.filename)), 'dist');
}
