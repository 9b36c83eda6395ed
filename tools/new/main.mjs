// `waybill new`. Plain JavaScript with no imports of packages: it runs before any install.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readRelease } from '../release/release.mjs';
import { writeFiles } from '../shared/files.mjs';
import { install, main, Refusal, run, userFolder, WAYBILL } from '../shared/programs.mjs';
import { startRepository } from './repository.mjs';
import { workspaceFiles } from './workspace.mjs';

const USAGE = `Usage: waybill new <dir> [--bare]

Creates a workspace named after <dir>, which must be new or empty. It installs the dependencies, and
makes the Git repository.

  --bare  leave out the sample services`;

// With the longest suffix that is added to it, this still fits a Kubernetes label.
const MAX_NAME_LENGTH = 50;

await main(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    options: { bare: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
    allowPositionals: true,
  });
  if (values.help) console.log(USAGE);
  else if (positionals.length === 1 && positionals[0])
    await create(positionals[0], values.bare === true);
  else throw new Refusal(USAGE);
});

async function create(directory, bare) {
  const root = resolve(userFolder(), directory);
  const name = nameOf(root);
  const existed = existsSync(root);
  if (existed && (!statSync(root).isDirectory() || contents(root).length > 0)) {
    throw new Refusal(`${root} exists, and is not an empty folder.`);
  }

  mkdirSync(root, { recursive: true });
  try {
    writeFiles(root, workspaceFiles(await readRelease(), { name, bare }));
    install(root);
    run(root, ...WAYBILL, 'sync');
  } catch (error) {
    // Half a workspace would only stand in the way of the next try.
    const made = existed ? contents(root).map((entry) => join(root, entry)) : [root];
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error instanceof Refusal
      ? new Refusal(`${error.message}, so nothing was created.`)
      : error;
  }

  console.log(startRepository(root));
  const quoted = /^[\w./-]+$/.test(directory)
    ? directory
    : `'${directory.replaceAll("'", `'\\''`)}'`;
  const steps = [`cd ${quoted}`, bare && 'npm run waybill -- generate service orders', 'npm start'];
  console.log([`Created ${name}. Next:\n`, ...steps.filter(Boolean)].join('\n  '));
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
