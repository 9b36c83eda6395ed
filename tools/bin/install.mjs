// Installs the dependencies when they are missing or older than the lock file. Needs none itself.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

// This file is in tools/bin of Waybill's repository, and in vendor of a workspace.
const root = new URL(
  import.meta.url.endsWith('/tools/bin/install.mjs') ? '../..' : '..',
  import.meta.url,
);

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`This workspace needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

/** @returns {Record<string, { version?: string, integrity?: string, optional?: boolean }> | undefined} */
function readPackages(lockFile) {
  const url = new URL(lockFile, root);
  if (!existsSync(url)) return undefined;
  return JSON.parse(new TextDecoder().decode(readFileSync(url))).packages;
}

const wanted = readPackages('package-lock.json');
// npm writes this record last, so an interrupted install leaves none.
const installed = readPackages('node_modules/.package-lock.json');
const isCurrent =
  installed !== undefined &&
  Object.entries(wanted ?? {}).every(
    ([path, { version, integrity, optional }]) =>
      !path.startsWith('node_modules/') ||
      optional ||
      // Two builds of Waybill's packages can have one version.
      (path in installed &&
        installed[path].version === version &&
        (!path.startsWith('node_modules/@app/') || installed[path].integrity === integrity)),
  );

// What pnpm, Yarn and Bun leave behind. npm would delete their work, and cannot tell if it is current.
const OTHER_INSTALLERS = ['.modules.yaml', '.yarn-integrity', '.yarn-state.yml', '../bun.lock'];
const isAnothers =
  installed === undefined &&
  existsSync(new URL('node_modules', root)) &&
  OTHER_INSTALLERS.some((mark) => existsSync(new URL(`node_modules/${mark}`, root)));

if (!isCurrent && !isAnothers) {
  console.error('Installing the dependencies...');
  // npm writes to standard error, which keeps the output of a command such as `--json` clean.
  const npm = spawnSync(
    'npm',
    [wanted ? 'ci' : 'install', '--include=dev', '--dry-run=false', '--loglevel=error'],
    {
      cwd: fileURLToPath(root),
      stdio: ['ignore', process.stderr, process.stderr],
    },
  );
  if (npm.status !== 0) {
    console.error(`npm could not install the dependencies. ${npm.error?.message ?? ''}`);
    process.exit(npm.status ?? 1);
  }
}
