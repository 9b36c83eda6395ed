// What a packed package has beyond what this repository needs to run it.
import { execFile } from 'node:child_process';
import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Refusal } from '../shared/programs.mjs';
import { buildCommonJs } from './commonjs.mjs';
import { buildPackages, PACKAGES } from './packages.mjs';

/** Builds the packages under `root` with their declarations, and the library as CommonJS too. */
export async function buildPublishable(root, tsc) {
  await buildPackages(root);
  const declared = await Promise.allSettled(
    PACKAGES.map((name) => declare(join(root, 'libs', name), tsc)),
  );
  for (const { reason } of declared) if (reason) throw reason;

  const [library, esm, cjs] = ['.', 'dist/esm', 'dist/cjs'].map((it) =>
    join(root, 'libs/platform', it),
  );
  await buildCommonJs(library, cjs);
  const filter = (path) => /\.d\.ts(\.map)?$/.test(path) || statSync(path).isDirectory();
  cpSync(esm, cjs, { recursive: true, filter });
}

async function declare(folder, tsc) {
  const compilerOptions = {
    types: ['node'],
    rootDir: 'src',
    outDir: 'dist/esm',
    noEmit: false,
    noCheck: true,
    declaration: true,
    declarationMap: true,
    emitDeclarationOnly: true,
  };
  const config = {
    extends: '../../tsconfig.json',
    compilerOptions,
    include: ['src'],
    exclude: ['**/*.spec.ts'],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  await promisify(execFile)(process.execPath, [tsc, '--project', folder]).catch((error) => {
    throw new Refusal(`TypeScript could not write the declarations:\n${error.stdout}`, {
      cause: error,
    });
  });
}
