// Nest's `assets` option: files that are copied beside an app's bundle, and so into its image.
import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { rspack, type Compilation, type RspackPluginFunction } from '@rspack/core';
import { globSync } from 'tinyglobby';
import { CommandError } from '../workspace/command-error.js';
import { NEST_CLI, parseNestCli, type Asset } from '../workspace/nest-cli.js';
import { readIfPresent } from '../workspace/text.js';

interface Rule {
  sourceRoot: string;
  include: string;
  exclude?: string;
  /** Where the files go, from the bundle's folder. */
  target: string;
}

export function assetsPlugin(app: string): RspackPluginFunction {
  const rules = readRules(app);
  let copied: string[] = [];
  return (compiler) => {
    compiler.hooks.thisCompilation.tap('assets', (compilation) => {
      compilation.hooks.processAssets.tap('assets', () => {
        const files = new Map(rules.flatMap(filesOf));
        for (const [name, path] of files) {
          const bytes = readFileSync(path);
          const digest = createHash('sha256').update(name).update(bytes).digest('hex');
          compilation.emitAsset(name, new rspack.sources.RawSource(bytes), { digest });
        }
        // The whole folder is watched, so that a new file is seen too.
        for (const { sourceRoot } of rules) compilation.contextDependencies.add(sourceRoot);
        for (const name of copied) {
          if (!files.has(name)) rmSync(join(compiler.outputPath, name), { force: true });
        }
        copied = [...files.keys()];
      });
    });
  };
}

/** Changes when an asset does, which a compilation's own hash does not. */
export function assetsDigest(compilation: Compilation): string {
  return compilation
    .getAssets()
    .flatMap(({ info }) => (typeof info.digest === 'string' ? info.digest : []))
    .sort()
    .join();
}

function readRules(app: string): Rule[] {
  const { projects = {}, compilerOptions } = parseNestCli(readIfPresent(NEST_CLI));
  const project = projects[app];
  const { assets = [], includeLibraryAssets = [] } = {
    ...compilerOptions,
    ...project?.compilerOptions,
  };
  const rulesOf = (list: Asset[] = [], sourceRoot = `apps/${app}/src`): Rule[] =>
    list.map((asset) => {
      const { outDir, ...globs } = typeof asset === 'string' ? { include: asset } : asset;
      const target = outDir ? relative(join('dist', project?.root ?? `apps/${app}`), outDir) : '';
      if (target.startsWith('..') || globs.include.split('/').includes('..')) {
        throw new CommandError(
          `${NEST_CLI}: the asset "${globs.include}" must come from ${sourceRoot} and go to ` +
            `dist/apps/${app}, the folder that the image holds. Leave "outDir" out to put it there.`,
        );
      }
      return { ...globs, sourceRoot: resolve(sourceRoot), target };
    });
  return [
    ...includeLibraryAssets.flatMap((name) =>
      rulesOf(projects[name]?.compilerOptions?.assets, projects[name]?.sourceRoot),
    ),
    ...rulesOf(assets, project?.sourceRoot),
  ];
}

function filesOf({ sourceRoot, include, exclude, target }: Rule): [name: string, path: string][] {
  return globSync(include, { cwd: sourceRoot, ignore: exclude ?? [], dot: true }).map((file) => [
    join(target, file),
    join(sourceRoot, file),
  ]);
}
