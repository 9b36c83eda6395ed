import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { rspack, type MultiCompiler, type MultiStats } from '@rspack/core';
import colors from 'picocolors';
import { CommandError } from '../workspace/command-error.js';
import { assetsDigest } from './assets.js';
import { serverBundle } from './bundles.js';
import { developmentPackages } from './packages.js';

export interface WatchListener {
  /** The apps whose bundles or assets differ from the last good build. */
  onChange(apps: string[]): void;
  onError(message: string): void;
}

/** Writes `<outDirectory>/apps/<app>/main.js` for each app. */
export async function buildApps(apps: string[], outDirectory: string): Promise<void> {
  const compiler = createCompiler(apps, outDirectory);
  const stats = await promisify<MultiStats | undefined>(compiler.run.bind(compiler))();
  await promisify(compiler.close.bind(compiler))();
  if (stats?.hasErrors()) throw new CommandError(describeErrors(stats));
  for (const { compilation } of stats?.stats ?? []) {
    for (const name of developmentPackages(compilation)) {
      console.warn(
        `${compilation.name} imports ${name}, a development dependency, which its image will ` +
          `lack. Move it: npm install --save-prod ${name}`,
      );
    }
  }
}

/** Builds again whenever a source file changes. Resolves after the first build that succeeds. */
export function watchApps(
  apps: string[],
  outDirectory: string,
  listener: WatchListener,
): Promise<void> {
  const hashes = new Map<string, string>();
  const compiler = createCompiler(apps, outDirectory);
  return new Promise((resolve) => {
    compiler.hooks.done.tap('watch', (all) => {
      if (all.hasErrors()) return listener.onError(describeErrors(all));
      const changed = new Set<string>();
      for (const { compilation } of all.stats) {
        const hash = `${compilation.hash} ${assetsDigest(compilation)}`;
        const bundle = compilation.name ?? '';
        if (hashes.has(bundle) && hashes.get(bundle) !== hash) changed.add(bundle);
        hashes.set(bundle, hash);
      }
      if (changed.size > 0) listener.onChange([...changed]);
      resolve();
    });
    compiler.watch({ aggregateTimeout: 100 }, (error) => error && listener.onError(error.message));
  });
}

function createCompiler(apps: string[], outDirectory: string): MultiCompiler {
  // npm accepts one. Rspack does not, and says only that the file is not JSON.
  if (readFileSync('package.json', 'utf8').startsWith('\uFEFF')) {
    throw new CommandError(
      'package.json starts with a byte-order mark, which the bundler cannot read. Save it as UTF-8 without one.',
    );
  }
  return rspack(apps.map((app) => serverBundle(app, outDirectory)));
}

function describeErrors(stats: MultiStats): string {
  const errors = stats.toString({ preset: 'errors-only', colors: colors.isColorSupported });
  return `The build failed.\n${errors}`;
}
