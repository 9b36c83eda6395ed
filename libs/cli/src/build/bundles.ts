import { resolve } from 'node:path';
import type { Configuration, RuleSetRule, SwcLoaderOptions } from '@rspack/core';
import { builtModule } from '../workspace/package-file.js';
import { assetsPlugin } from './assets.js';
import { MANIFEST, manifestsPlugin } from './manifests.js';
import { packageTest } from './packages.js';

const RESOLVE: Configuration['resolve'] = {
  extensionAlias: { '.js': ['.ts', '.tsx', '.js'] },
  // Code from Nest 11 or earlier names no extension. The tests and the commands accept that too.
  extensions: ['.ts', '.tsx', '...'],
  tsConfig: resolve('tsconfig.json'),
};

/** Strips the types without checking them: `npm run typecheck` does that, once for all apps. */
const TYPESCRIPT: RuleSetRule = {
  test: /\.tsx?$/,
  loader: 'builtin:swc-loader',
  options: {
    jsc: {
      parser: { syntax: 'typescript', decorators: true },
      transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
      target: 'es2022',
    },
  } satisfies SwcLoaderOptions,
  type: 'javascript/esm',
  resolve: { fullySpecified: false },
};

/** An app and the workspace's libraries as one file. Packages stay in node_modules. */
export function serverBundle(app: string, outDirectory: string): Configuration {
  const isPackage = packageTest();
  return {
    name: app,
    // Nest and GraphQL read the names of classes, so nothing may rename them.
    mode: 'none',
    target: 'node20',
    entry: [builtModule('build/explain-crash'), resolve('apps', app, 'src', 'main.ts')],
    output: {
      path: resolve(outDirectory, 'apps', app),
      filename: 'main.js',
      module: true,
      // Otherwise Rspack takes it from package.json, which it then reads without the plugin.
      uniqueName: app,
      devtoolModuleFilenameTemplate: '[absolute-resource-path]',
    },
    devtool: 'nosources-source-map',
    externalsType: 'module-import',
    externals: ({ request = '' }) => (isPackage(request) ? request : undefined),
    externalsPresets: { node: false },
    node: false,
    resolve: RESOLVE,
    module: {
      // `import.meta.url` is to be the bundle's own address, wherever it runs.
      parser: { javascript: { importMeta: false, url: false } },
      rules: [TYPESCRIPT],
    },
    optimization: { nodeEnv: false, emitOnErrors: false },
    experiments: { useInputFileSystem: [MANIFEST] },
    plugins: [manifestsPlugin, assetsPlugin(app)],
  };
}

/** A library by itself, for `nest build <library>`. An app's bundle needs no such build first. */
export function libraryBundle(library: string, outDirectory: string): Configuration {
  const bundle = serverBundle(library, outDirectory);
  return {
    ...bundle,
    entry: resolve('libs', library, 'src', 'index.ts'),
    output: {
      ...bundle.output,
      path: resolve(outDirectory, 'libs', library),
      filename: 'index.js',
      library: { type: 'module' },
    },
  };
}
