// All that `waybill init` changes, and how it takes that back.
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { specOf, vendorFiles } from '../release/vendor.mjs';
import { writeFiles } from '../shared/files.mjs';
import { Refusal, run } from '../shared/programs.mjs';
import { withEntries } from './manifest-text.mjs';
import { COMMAND, LIBRARY, SCRIPT } from './names.mjs';
import { installedVersion, lockedVersion, readText } from './project.mjs';

const NO_AUDIT = `# An audit would send the names of Waybill's packages, which are on no registry.
audit=false
`;

/** @returns {{ done: string[], vendored: string[] }} What happened, and the new files in vendor/. */
export function addPackages(project, release, peers) {
  const { root, top, installer } = project;
  const vendor = vendorFiles(release, [LIBRARY, COMMAND]);
  const vendored = [...vendor.keys()];
  const path = join(root, 'package.json');
  const original = readFileSync(path, 'utf8');
  const writeManifest = (rangeOf) => {
    const others = Object.fromEntries(peers.map((peer) => [peer.name, rangeOf(peer)]));
    const additions = {
      scripts: { [SCRIPT]: SCRIPT },
      dependencies: { [LIBRARY]: specOf(release, LIBRARY), ...others },
      devDependencies: { [COMMAND]: specOf(release, COMMAND) },
    };
    writeFileSync(path, withEntries(original, additions));
  };
  const restore = remember([
    path,
    ...['.npmrc', 'package-lock.json', 'npm-shrinkwrap.json'].map((it) => join(top, it)),
    ...vendored.map((it) => join(root, it)),
  ]);
  const hadModules = existsSync(join(top, 'node_modules'));
  // npm gets a Ctrl-C too, and its failure then restores the project.
  process.on('SIGINT', () => {});

  const names = [LIBRARY, COMMAND, ...peers.map(({ name }) => name)];
  const done = [`Added Waybill ${release.record.version} to package.json: ${names.join(', ')}.`];
  try {
    writeFiles(root, vendor);
    if (installer === 'npm') {
      done.push(...stopAudits(project));
      writeManifest(({ first }) => first);
      installKeepingVersions(project);
    }
    writeManifest(({ range }) => range);
    // The lock file repeats the ranges.
    if (installer === 'npm') install(root, '--ignore-scripts');
  } catch (error) {
    restore();
    if (installer === 'npm') restoreModules(project, hadModules);
    restore();
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(`${error.message}, so the project is as it was.`, { cause: error });
  }
  return { done, vendored };
}

/** @returns {string[]} What to tell the user. */
function stopAudits({ root, top }) {
  const path = join(top, '.npmrc');
  const text = readText(path) ?? '';
  const file = relative(root, path);
  if (/^\s*audit\s*=\s*false/m.test(text)) return [];
  if (/^\s*audit\s*(=|$)/m.test(text)) {
    return [`${file} asks for audits, which send the names of Waybill's packages to the registry.`];
  }
  appendFileSync(path, (/[^\n]$/.test(text) ? '\n' : '') + NO_AUDIT);
  return [
    `Set audit=false in ${file}, so that an install does not send the names of Waybill's packages\n` +
      'to the registry. `npm audit` still works, and sends them.',
  ];
}

function installKeepingVersions(project) {
  const { root, declared } = project;
  const before = Object.keys(declared).map((name) => [name, lockedVersion(project, name)]);
  console.log('Installing...');
  // Otherwise npm would raise a package that the project has, to share it with ours.
  install(root, '--install-strategy=shallow');
  const changes = before.flatMap(([name, version]) => {
    const now = installedVersion(root, name);
    return version && now && now !== version ? [`${name} from ${version} to ${now}`] : [];
  });
  if (changes.length > 0) throw new Refusal(`npm would change ${changes.join(', and ')}`);
}

function install(root, ...flags) {
  run(root, 'npm', 'install', '--include=dev', '--no-audit', '--loglevel=error', ...flags);
}

/** npm takes back an install that fails half way, but not one whose last script fails. */
function restoreModules({ root, top }, hadModules) {
  const modules = join(top, 'node_modules');
  try {
    if (!hadModules) rmSync(modules, { recursive: true, force: true });
    else if (existsSync(join(modules, LIBRARY))) install(root, '--ignore-scripts');
  } catch {
    console.error('node_modules may still hold some of the new packages. Run `npm install`.');
  }
}

/** @returns {() => void} Puts those files back as they are now. */
function remember(paths) {
  const contents = paths.map((path) => [path, existsSync(path) && readFileSync(path)]);
  const newFolders = paths.map((path) => dirname(path)).filter((folder) => !existsSync(folder));
  return () => {
    for (const [path, content] of contents) {
      if (content) writeFileSync(path, content);
      else if (existsSync(path)) rmSync(path);
    }
    for (const folder of newFolders) {
      if (existsSync(folder) && readdirSync(folder).length === 0)
        rmSync(folder, { recursive: true });
    }
  };
}
