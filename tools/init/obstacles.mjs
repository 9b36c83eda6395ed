// What in the project's own files would keep a clone, an image or a test from finding the packages.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../shared/scratch.mjs';
import { LIBRARY } from './names.mjs';
import { readText } from './project.mjs';

const INSTALL = /^RUN\b.*\b((npm|pnpm|bun) +(ci|i|install)\b|yarn( +install\b| +--| *($|&|;)))/i;
const COPY_OF_VENDOR = /^(COPY|ADD)\b.*(\bvendor\b|[\s"]\.\/?"?,?\s+\S)|^RUN\b.*--mount=\S*vendor/i;

/** @returns {string[]} Each with what to do about it. */
export function obstacles(project, vendored) {
  const { root } = project;
  return [
    ...ignoredByGit(root, vendored),
    ...filesIn(root, /\.dockerignore$/).flatMap((it) => ignoredByDocker(root, it, vendored)),
    ...filesIn(root, /(^|\.)(Docker|Container)file(?!.*ignore$)/i).flatMap((it) =>
      earlyInstalls(root, it),
    ),
    ...mappedByJest(project),
  ].map((text) => `To do: ${text}`);
}

function filesIn(root, pattern) {
  return ['.', 'docker']
    .filter((folder) => statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => [folder, name]))
    .filter(([, name]) => pattern.test(name))
    .map(([folder, name]) => join(folder, name))
    .filter((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile());
}

function ignoredByGit(root, vendored) {
  const git = (...args) => spawnSync('git', args, { cwd: root, encoding: 'utf8' });
  const repository = [];
  if (git('rev-parse').status !== 0) {
    if (!existsSync(join(root, '.gitignore'))) return [];
    // The rules will count once the project has a repository.
    repository.push('--git-dir', scratchFolder(), '--work-tree', root);
    git(...repository, 'init');
  }
  const [hidden] = git(...repository, 'check-ignore', ...vendored).stdout?.match(/.+/g) ?? [];
  if (!hidden) return [];
  const [rule] = git(...repository, 'check-ignore', '--verbose', hidden).stdout.split('\t');
  return [
    `Git ignores ${hidden} (${rule}), and no clone installs without it.\n` +
      'Add the lines "!/vendor/" and "!/vendor/*" to the end of .gitignore.',
  ];
}

/** The last pattern that matches a file, or a folder above it, decides. */
function ignoredByDocker(root, file, vendored) {
  const patterns = readText(join(root, file)).match(/^[ \t]*[^#\s].*/gm) ?? [];
  const isHidden = (path) => {
    const last = patterns.findLast((it) => asExpression(it.trim().replace(/^!/, '')).test(path));
    return last !== undefined && !last.trim().startsWith('!');
  };
  const hidden = vendored.filter((path) => path.endsWith('.tgz')).find(isHidden);
  return hidden
    ? [`${file} keeps ${hidden} out of the image. Add the line "!vendor" to its end.`]
    : [];
}

function asExpression(pattern) {
  const WILDCARDS = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const source = pattern
    .replaceAll(/^\.?\/|\/$/g, '')
    .replaceAll(/\*\*\/?|[^\w/]/g, (it) => WILDCARDS[it] ?? `\\${it}`);
  return new RegExp(`^${source}(/|$)`);
}

function earlyInstalls(root, file) {
  const withVendor = new Set();
  let stage;
  for (const line of instructionsOf(readText(join(root, file)))) {
    const [, base, name] = /^FROM +(?:--\S+ +)*(\S+)(?: +AS +(\S+))?/i.exec(line) ?? [];
    if (base) stage = name ?? Symbol('a stage with no name');
    if (withVendor.has(base) || COPY_OF_VENDOR.test(line)) withVendor.add(stage);
    if (INSTALL.test(line) && !/ (-g|--global)\b/.test(line) && !withVendor.has(stage)) {
      return [
        `${file} has "${line}" before it copies vendor/.\n` +
          'Add "COPY vendor vendor" above each such install.',
      ];
    }
  }
  return [];
}

function instructionsOf(dockerfile) {
  const lines = dockerfile.replaceAll(/\\\s*\n/g, ' ').split('\n');
  return lines.map((line) => line.replaceAll(/\s+/g, ' ').trim());
}

/** Unlike TypeScript, Jest does not go on to node_modules when a mapping leads to no file. */
function mappedByJest({ manifest }) {
  return Object.keys(manifest.jest?.moduleNameMapper ?? {})
    .filter((pattern) => new RegExp(pattern).test(`${LIBRARY}/service`))
    .map(
      (pattern) =>
        `Jest's moduleNameMapper "${pattern}" also catches ${LIBRARY}.\n` +
        'Leave the library out of it, as "^@app/(?!platform/)(.*)$" does.',
    );
}
