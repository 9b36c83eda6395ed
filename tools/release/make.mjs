// Makes the release, in a clone or a plain copy of the repository.
import { createHash, randomUUID } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { PACKAGES } from '../build/packages.mjs';
import { buildPublishable } from '../build/publishable.mjs';
import { pack, readFiles, textOf, writeFiles } from '../shared/files.mjs';
import { fillIfStale } from '../shared/fill.mjs';
import { git, Refusal, run } from '../shared/programs.mjs';
import { scratchFolder } from '../shared/scratch.mjs';
import { manualFiles } from './manual.mjs';
import { RELEASE, REPOSITORY } from './release.mjs';

/** Git itself would answer for a repository that this one is merely copied into. */
const IS_CLONE = existsSync(join(REPOSITORY, '.git'));
const IN_PACKAGES = /^(libs\/(platform|gateway|cli)|docs)\//;

/** In a clone, only what is committed counts: the rest is its user's. */
export async function makeRelease() {
  const head = IS_CLONE ? readHead() : undefined;
  if (IS_CLONE && git(REPOSITORY, ['status', '--porcelain']).stdout !== '') {
    console.error(`The changes in ${REPOSITORY} that are not committed are left out.`);
  }
  await fillIfStale(RELEASE, head?.commit ?? randomUUID(), async (out) => {
    await import('../bin/install.mjs');
    console.error('Packing the library, the gateway and the command...');
    const files = readFiles(head ? checkOut(head.commit) : REPOSITORY);
    await packPackages(files, out);
    const { version } = JSON.parse(textOf(files, 'package.json'));
    writeFileSync(join(out, 'release.json'), JSON.stringify({ version, ...head }));
    const template = [...files].filter(([path]) => !IN_PACKAGES.test(path));
    writeFileSync(join(out, 'template.br'), pack(new Map(template)));
  });
}

function readHead() {
  const { stdout, stderr } = git(REPOSITORY, [
    'log',
    '-1',
    '--no-show-signature',
    '--format=%H %cI',
  ]);
  const [commit, date] = stdout.split(/\s/);
  if (date) return { commit, date };
  throw new Refusal(`Git cannot read what is committed in ${REPOSITORY} (${stderr.trim()})`);
}

/** @returns {string} A scratch folder with the files of one of the clone's commits. */
function checkOut(commit) {
  const folder = scratchFolder();
  // Through an index of its own, so that the clone is left as it is.
  const env = { GIT_INDEX_FILE: join(scratchFolder(), 'index') };
  for (const args of [
    ['read-tree', commit],
    ['checkout-index', '--all', `--prefix=${folder}/`],
  ]) {
    const { status, stderr } = git(REPOSITORY, args, env);
    if (status !== 0) throw new Refusal(`Git cannot check out ${commit} (${stderr.trim()})`);
  }
  return folder;
}

async function packPackages(files, out) {
  const root = stage(files);
  await buildPublishable(root, join(REPOSITORY, 'node_modules/typescript/bin/tsc'));
  writeFiles(join(root, 'libs/cli'), manualFiles(files));
  const folders = PACKAGES.map((name) => `./libs/${name}`);
  for (const folder of folders) cpSync(join(root, 'LICENSE'), join(root, folder, 'LICENSE'));
  run(
    root,
    'npm',
    'pack',
    ...folders,
    '--pack-destination',
    out,
    '--dry-run=false',
    '--loglevel=error',
  );

  // A lock file holds a tarball's hash, so other bytes must have another name.
  for (const name of readdirSync(out)) {
    const hash = createHash('sha256')
      .update(readFileSync(join(out, name)))
      .digest('hex');
    renameSync(join(out, name), join(out, name.replace(/\.tgz$/, `-${hash.slice(0, 8)}.tgz`)));
  }
}

/** @returns {string} A folder with `files`, which finds its own packages and our dependencies. */
function stage(files) {
  const parent = scratchFolder();
  const root = join(parent, 'repository');
  writeFiles(root, files);
  symlinkSync(join(REPOSITORY, 'node_modules'), join(parent, 'node_modules'));
  mkdirSync(join(root, 'node_modules/@app'), { recursive: true });
  for (const name of PACKAGES)
    symlinkSync(`../../libs/${name}`, join(root, 'node_modules/@app', name));
  return root;
}
