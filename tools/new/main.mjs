// `waybill new`. Plain JavaScript with no imports of packages: it runs before any install.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readTemplate, Refusal, SPARE_MODULES } from './template.mjs';
import { workspaceFiles } from './workspace.mjs';

const USAGE = `Usage: waybill new <dir> [--bare]

Creates a workspace named after <dir>, which must be new or empty, and installs its dependencies.

  --bare  leave out the sample services`;

// With the longest suffix that is added to it, this still fits a Kubernetes label.
const MAX_NAME_LENGTH = 50;

try {
  const { values, positionals } = parseArgs({
    args: process.argv.slice(3),
    options: { bare: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) console.log(USAGE);
  else if (positionals.length === 1 && positionals[0]) create(positionals[0], values.bare === true);
  else throw new Refusal(USAGE);
} catch (error) {
  // An error with a code is about the arguments or the disk, and its message says all.
  console.error(error instanceof Refusal || error.code ? error.message : error);
  process.exit(1);
}

function create(directory, bare) {
  // `npm run` moves to the package's root, and leaves the user's folder in INIT_CWD.
  const root = resolve(
    process.env.npm_lifecycle_event === 'waybill' ? process.env.INIT_CWD : '.',
    directory,
  );
  const name = nameOf(root);
  const existed = existsSync(root);
  if (existed && (!statSync(root).isDirectory() || contents(root).length > 0)) {
    throw new Refusal(`${root} exists, and is not an empty folder.`);
  }
  const files = workspaceFiles(readTemplate(), { name, bare });

  mkdirSync(root, { recursive: true });
  try {
    fill(root, files);
  } catch (error) {
    // Half a workspace would only stand in the way of the next try.
    const made = existed ? contents(root).map((entry) => join(root, entry)) : [root];
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }

  const quoted = /^[\w./-]+$/.test(directory)
    ? directory
    : `'${directory.replaceAll("'", `'\\''`)}'`;
  const steps = [`cd ${quoted}`, bare && 'npm run waybill -- generate service orders', 'npm start'];
  console.log([`Created ${name}. Next:\n`, ...steps.filter(Boolean)].join('\n  '));
}

function fill(root, files) {
  for (const [path, { content, mode }] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    // A package may be read-only, so only the right to execute carries over.
    writeFileSync(join(root, path), content, { mode: mode & 0o100 ? 0o777 : 0o666 });
  }
  try {
    renameSync(SPARE_MODULES, join(root, 'node_modules'));
  } catch {
    // There are none, unless npm has just fetched this template from Git.
  }
  console.log('Installing the dependencies...');
  // Not `npm ci`: this also gives the lock file the new name, and prunes what is no longer needed.
  run(root, 'npm', 'install', '--include=dev', '--loglevel=error');
  run(root, process.execPath, 'tools/bin/waybill.mjs', 'sync');
  run(root, process.execPath, 'node_modules/prettier/bin/prettier.cjs', '--write', '**/*.md');
}

function run(cwd, command, ...args) {
  const { status, error } = spawnSync(command, args, {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (status === 0) return;
  const reason = error ? ` (${error.message})` : '';
  throw new Refusal(
    `"${basename(command)} ${args.join(' ')}" failed${reason}, so nothing was created.`,
  );
}

/** The folder's name in the form that npm, Docker and Kubernetes all accept. */
function nameOf(root) {
  const plain = basename(root)
    .normalize('NFKD')
    .replaceAll(/\p{Mark}/gu, '')
    .toLowerCase();
  const name = (plain.match(/[a-z0-9]+/g) ?? []).join('-');
  if (name.length > 0 && name.length <= MAX_NAME_LENGTH) return name;
  throw new Refusal(
    `"${basename(root)}" cannot name a workspace: it needs 1 to ${MAX_NAME_LENGTH} Latin letters or digits.`,
  );
}

/** A repository that was just cloned or initialised counts as empty. */
function contents(root) {
  return readdirSync(root).filter((entry) => entry !== '.git');
}
