// The library as CommonJS. Node can require an ES module, but Jest cannot, so this build carries a
// CommonJS copy of each dependency that has none of its own.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { compile } from './compile.mjs';

/** Writes the package in `folder` to `out`. */
export async function buildCommonJs(folder, out) {
  await compile(join(folder, 'src'), out, 'cjs');
  writeFileSync(join(out, 'package.json'), '{ "type": "commonjs" }\n');
  const names = Object.keys(readManifest(folder).dependencies).filter((name) =>
    isEsOnly(readManifest(folderOf(name, folder))),
  );
  const copies = join(out, 'copies');
  redirect(out, names, copies);
  await bundle(folder, names, copies);
  for (const name of names) copyLicenses(name, folder, copies);
}

function isEsOnly({ type, exports = {} }) {
  return type === 'module' && !JSON.stringify(exports).includes('"require"');
}

function redirect(out, names, copies) {
  for (const path of readdirSync(out, { recursive: true, encoding: 'utf8' })) {
    if (!path.endsWith('.js')) continue;
    const file = join(out, path);
    const code = readFileSync(file, 'utf8').replaceAll(/\brequire\("([^"]+)"\)/g, (call, name) =>
      names.includes(name) ? `require("${relative(dirname(file), join(copies, name))}.js")` : call,
    );
    writeFileSync(file, code);
  }
}

async function bundle(folder, names, copies) {
  const { rspack } = await import('@rspack/core');
  const stats = await promisify(rspack)({
    context: folder,
    mode: 'production',
    target: 'node20',
    entry: Object.fromEntries(names.map((name) => [name, name])),
    output: { path: copies, library: { type: 'commonjs2' } },
    // Comments name each module's path, and its real one would differ from machine to machine.
    resolve: { symlinks: false },
    optimization: { minimize: false },
    devtool: false,
  });
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
}

function copyLicenses(name, from, copies) {
  const folder = folderOf(name, from);
  for (const file of readdirSync(folder).filter((it) => /^licen[cs]e/i.test(it))) {
    cpSync(join(folder, file), join(copies, `${name}.${file}`));
  }
  for (const inner of Object.keys(readManifest(folder).dependencies ?? {})) {
    copyLicenses(inner, folder, copies);
  }
}

/** A package's `exports` may hide its package.json from `require.resolve`. */
function folderOf(name, from) {
  const places = createRequire(join(from, 'package.json')).resolve.paths(name);
  return places.map((place) => join(place, name)).find((folder) => existsSync(folder));
}

function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}
