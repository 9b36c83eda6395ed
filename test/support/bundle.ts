import { rspack } from '@rspack/core';
import { symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { serverBundle } from '../../libs/cli/src/build/bundles.js';

/** Builds each entry as an app is built, into `<directory>/<name>.js`. */
export async function bundle(entries: Record<string, string>, directory: string) {
  await symlink(resolve('node_modules'), join(directory, 'node_modules'));
  await writeFile(join(directory, 'package.json'), '{ "type": "module" }');
  const app = serverBundle('fixture', directory);
  const compiler = rspack({
    ...app,
    entry: entries,
    // Fixtures reach into the packages' files, so what they import by name must be those files too.
    resolve: { ...app.resolve, tsConfig: resolve('test/tsconfig.json') },
    externals: (it) => (it.request?.startsWith('@app/') ? undefined : (app.externals as any)(it)),
    output: { ...app.output, path: directory, filename: '[name].js' },
  });
  const stats = await promisify(compiler.run.bind(compiler))();
  await promisify(compiler.close.bind(compiler))();
  if (stats?.hasErrors()) throw new Error(stats.toString('errors-only'));
}
