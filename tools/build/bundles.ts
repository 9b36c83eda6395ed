import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Configuration, RuleSetRule, SwcLoaderOptions } from '@rspack/core';
import { assetsPlugin } from './assets.js';
import { packageTest } from './packages.js';

const RESOLVE: Configuration['resolve'] = {
  extensionAlias: { '.js': ['.ts', '.tsx', '.js'] },
  // Code from Nest 11 or earlier names no extension. The tests and the commands accept that too.
  extensions: ['.ts', '.tsx', '...'],
  tsConfig: resolve('tsconfig.json'),
};

/** An app and the workspace's libraries as one file. Packages stay in node_modules. */
export function serverBundle(app: string, outDirectory: string): Configuration {
  const isPackage = packageTest();
  return {
    name: app,
    // Nest and GraphQL read the names of classes, so nothing may rename them.
    mode: 'none',
    target: 'node20',
    entry: [resolve('tools/build/explain-crash.ts'), resolve('apps', app, 'src', 'main.ts')],
    output: {
      path: resolve(outDirectory, 'apps', app),
      filename: 'main.js',
      module: true,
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
      rules: [
        typescriptRule({
          legacyDecorator: true,
          decoratorMetadata: true,
          useDefineForClassFields: false,
        }),
      ],
    },
    optimization: { nodeEnv: false, emitOnErrors: false },
    plugins: [assetsPlugin(app)],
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

export function hasConsole(app: string): boolean {
  return existsSync(consoleEntry(app));
}

/** An app's web page, with every package it uses, as console/main.js and console/main.css. */
export function consoleBundle(app: string, outDirectory: string): Configuration {
  return {
    name: `${app}/console`,
    mode: 'production',
    target: ['web', 'es2022'],
    entry: hasConsole(app) ? consoleEntry(app) : {},
    output: {
      path: resolve(outDirectory, 'apps', app, 'console'),
      filename: 'main.js',
      cssFilename: 'main.css',
    },
    devtool: false,
    externals: [],
    resolve: RESOLVE,
    module: {
      rules: [
        typescriptRule({ react: { runtime: 'automatic', importSource: 'preact' } }),
        { test: /\.css$/, type: 'css' },
      ],
    },
    performance: false,
    plugins: [],
  };
}

function consoleEntry(app: string): string {
  return resolve('apps', app, 'console', 'main.tsx');
}

type Transform = NonNullable<SwcLoaderOptions['jsc']>['transform'];

/** Strips the types without checking them: `npm run typecheck` does that, once for all apps. */
function typescriptRule(transform: Transform): RuleSetRule {
  const options: SwcLoaderOptions = {
    jsc: {
      parser: { syntax: 'typescript', decorators: true, tsx: transform?.react !== undefined },
      transform,
      target: 'es2022',
    },
  };
  return {
    test: /\.tsx?$/,
    loader: 'builtin:swc-loader',
    options,
    type: 'javascript/esm',
    resolve: { fullySpecified: false },
  };
}
