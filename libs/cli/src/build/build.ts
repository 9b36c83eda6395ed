import { promisify } from 'node:util';
import { rspack, type MultiCompiler, type MultiStats } from '@rspack/core';
import colors from 'picocolors';
import { CommandError } from '../workspace/command-error.js';
import { serverBundle } from './bundles.js';
import { developmentPackages } from './packages.js';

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

export function createCompiler(apps: string[], outDirectory: string): MultiCompiler {
  return rspack(apps.map((app) => serverBundle(app, outDirectory)));
}

export function describeErrors(stats: MultiStats): string {
  const errors = stats.toString({ preset: 'errors-only', colors: colors.isColorSupported });
  return `The build failed.\n${errors}`;
}
