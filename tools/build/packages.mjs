// Builds libs/<package>/dist, when the source differs from what it was built of.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fillIfStale } from '../shared/fill.mjs';
import { compile, sourcesIn } from './compile.mjs';
import { bundleConsole } from './console.mjs';

export const PACKAGES = ['platform', 'gateway', 'cli'];

const CONSOLE_SOURCES = [
  'libs/gateway/console',
  'libs/platform/src/ops/api',
  'libs/platform/src/tooling/history',
];

export async function buildPackages(root) {
  const builds = PACKAGES.map((name) =>
    buildIfStale(root, `libs/${name}/dist/esm`, [`libs/${name}/src`], (out) =>
      compile(join(root, 'libs', name, 'src'), out, 'esm'),
    ),
  );
  await Promise.all([
    ...builds,
    buildIfStale(root, 'libs/gateway/dist/console', CONSOLE_SOURCES, (out) =>
      bundleConsole(root, out),
    ),
  ]);
  // For `waybill console`, in a project that has no gateway.
  await buildIfStale(root, 'libs/cli/dist/console', CONSOLE_SOURCES, (out) =>
    cpSync(join(root, 'libs/gateway/dist/console'), out, { recursive: true }),
  );
}

function buildIfStale(root, folder, sources, build) {
  return fillIfStale(join(root, folder), digest(root, sources), build);
}

function digest(root, folders) {
  const recipes = ['package-lock.json', 'tools/build/compile.mjs', 'tools/build/console.mjs'];
  const files = [
    ...recipes.map((it) => join(root, it)),
    ...folders.flatMap((it) => sourcesIn(join(root, it))),
  ];
  const hash = createHash('sha256');
  for (const file of files) hash.update(relative(root, file)).update(readFileSync(file));
  return hash.digest('hex');
}
