import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { ExternalModule, type Compilation } from '@rspack/core';
import { parseConfig } from '../workspace/files.js';

interface Manifest {
  dependencies?: object;
  devDependencies?: object;
}

/** Tells an import of a package from one of the workspace's files, by path or by alias. */
export function packageTest(): (request: string) => boolean {
  const { compilerOptions } = read<{ compilerOptions?: { paths?: object } }>('tsconfig.json');
  const aliases = Object.keys(compilerOptions?.paths ?? {}).filter((alias) => alias !== '*');
  const isAliased = (request: string): boolean =>
    aliases.some((alias) =>
      alias.endsWith('*') ? request.startsWith(alias.slice(0, -1)) : request === alias,
    );
  return (request) => !/^(\.|@app\/)/.test(request) && !isAbsolute(request) && !isAliased(request);
}

/** The packages that a bundle imports and that an install for production leaves out. */
export function developmentPackages(compilation: Compilation): string[] {
  const { dependencies = {}, devDependencies = {} } = read<Manifest>('package.json');
  const requests = [...compilation.modules].flatMap((module) =>
    module instanceof ExternalModule ? `${module.userRequest}/` : [],
  );
  return Object.keys(devDependencies).filter(
    (name) => !(name in dependencies) && requests.some((it) => it.startsWith(`${name}/`)),
  );
}

function read<Config>(path: string): Config {
  return parseConfig<Config>(path, readFileSync(path, 'utf8'));
}
