import { join } from 'node:path';
import { promisify } from 'node:util';

/** Writes the console's page, with every package that it uses, as main.js and main.css. */
export async function bundleConsole(root, out) {
  const { rspack } = await import('@rspack/core');
  const jsc = {
    parser: { syntax: 'typescript', tsx: true },
    transform: { react: { runtime: 'automatic', importSource: 'preact' } },
    target: 'es2022',
  };
  const stats = await promisify(rspack)({
    context: root,
    mode: 'production',
    target: ['web', 'es2022'],
    entry: join(root, 'libs/gateway/console/main.tsx'),
    output: { path: out, filename: 'main.js', cssFilename: 'main.css' },
    devtool: false,
    resolve: {
      extensionAlias: { '.js': ['.ts', '.tsx', '.js'] },
      conditionNames: ['@app/source', '...'],
    },
    module: {
      rules: [
        { test: /\.tsx?$/, loader: 'builtin:swc-loader', options: { jsc }, type: 'javascript/esm' },
        { test: /\.css$/, type: 'css' },
      ],
    },
    performance: false,
  });
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
}
