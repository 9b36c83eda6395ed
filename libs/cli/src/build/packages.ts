import { isAbsolute } from 'node:path';
import { ExternalModule, type Compilation } from '@rspack/core';
import { parseConfig } from '../workspace/files.js';
import { readManifest } from '../workspace/manifest.js';
import { readText } from '../workspace/text.js';

interface TsConfig {
  compilerOptions?: { paths?: object };
}

/** Tells an import of a package from one of the workspace's files, by path or by alias. */
export function packageTest(): (request: string) => boolean {
  const { compilerOptions } = parseConfig<TsConfig>('tsconfig.json', readText('tsconfig.json'));
  const aliases = Object.keys(compilerOptions?.paths ?? {}).filter((alias) => alias !== '*');
  const isAliased = (request: string): boolean =>
    aliases.some((alias) =>
      alias.endsWith('*') ? request.startsWith(alias.slice(0, -1)) : request === alias,
    );
  // Any other name under @app is a mistake, which the bundler should report.
  const local = /^(\.|@app\/(?!(platform|gateway|cli)(\/|$)))/;
  return (request) => !local.test(request) && !isAbsolute(request) && !isAliased(request);
}

/** The packages that a bundle imports and that an install for production leaves out. */
export function developmentPackages(compilation: Compilation): string[] {
  const { dependencies = {}, devDependencies = {} } = readManifest();
  const requests = [...compilation.modules].flatMap((module) =>
    module instanceof ExternalModule ? `${module.userRequest}/` : [],
  );
  return Object.keys(devDependencies).filter(
    (name) => !(name in dependencies) && requests.some((it) => it.startsWith(`${name}/`)),
  );
}
