// Builds libs/<package>/dist, when the source differs from what it was built of.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { compile, sourcesIn } from './compile.mjs';
import { bundleConsole } from './console.mjs';

export const PACKAGES = ['platform', 'gateway', 'cli'];

const CONSOLE_SOURCES = ['libs/gateway/console', 'libs/platform/src/ops/api'];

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
}

async function buildIfStale(root, folder, sources, build) {
  const target = join(root, folder);
  const stamp = digest(root, sources);
  const isCurrent = () =>
    existsSync(`${target}/.source`) && readFileSync(`${target}/.source`, 'utf8') === stamp;
  if (isCurrent()) return;
  // Built beside its place, so that a command which runs at the same time never sees half of it.
  const [draft, old] = ['draft', 'old'].map((it) => `${target}-${it}-${process.pid}`);
  try {
    mkdirSync(draft, { recursive: true });
    await build(draft);
    writeFileSync(`${draft}/.source`, stamp);
    if (isCurrent()) return;
    if (existsSync(target)) renameSync(target, old);
    renameSync(draft, target);
  } catch (error) {
    if (!isCurrent()) throw error;
  } finally {
    for (const path of [draft, old]) rmSync(path, { recursive: true, force: true });
  }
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
