// Makes `nest build <app>` and `nest start <app>` produce the same bundles as `npm run build`.
import { basename, dirname } from 'node:path';

await import('@oxc-node/core/register');
const { consoleBundle, libraryBundle, serverBundle } = await import('./tools/build/bundles.ts');

const appOf = (nestDefaults) => basename(dirname(nestDefaults.output.filename));
const bundleOf = ({ output }) =>
  output.filename.startsWith('libs/') ? libraryBundle : serverBundle;

export default [
  (nestDefaults) => bundleOf(nestDefaults)(appOf(nestDefaults), 'dist'),
  (nestDefaults) => consoleBundle(appOf(nestDefaults), 'dist'),
];
