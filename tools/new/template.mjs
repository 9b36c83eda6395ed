// Reads the template: the clone, the plain copy or the installed package that this file is in.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { git, Refusal } from './programs.mjs';
import { scratchFolder } from './scratch.mjs';

/** @typedef {Map<string, { content: Uint8Array | string, mode?: number }>} Files By path, with `/`. */

export const TEMPLATE = fileURLToPath(new URL('../../', import.meta.url));
export const PACKED = join(TEMPLATE, 'tools/new/packed');
/** npm packs what is not committed too, and leaves out the lock file. So a package goes by this. */
export const PACKED_FILES = join(PACKED, 'template.base');

/** Git itself would answer for a repository that the template is merely installed in. */
export const IS_CLONE = existsSync(join(TEMPLATE, '.git'));

const FOLDERS = ['.ci', '.github', 'apps', 'docker', 'docs', 'libs', 'test', 'tools'];
/** What a copy gathers in use. */
const LOCAL = /^(node_modules|dist|packed|\.git|\.env(?!\.example$).*|.*\.(tgz|cpuprofile|log))$/;

/** @returns {Files} In a clone, only what is committed: the rest is its user's. */
export function readTemplate() {
  if (IS_CLONE) return readFiles(checkOut('HEAD'));
  if (existsSync(join(TEMPLATE, 'package-lock.json'))) return readFiles(TEMPLATE);
  if (existsSync(PACKED_FILES)) return unpack(PACKED_FILES);
  throw new Refusal(
    'This package lacks the template, because npm packed it without running its "prepare" ' +
      'script. Pack or install it without --ignore-scripts, or run this command in a clone',
  );
}

export function noteUncommitted() {
  if (!IS_CLONE || git(TEMPLATE, ['status', '--porcelain']).stdout === '') return;
  console.log(`The changes in ${TEMPLATE} that are not committed are left out.`);
}

/** @returns {string} A scratch folder with the files of one of the clone's commits. */
export function checkOut(commit) {
  const folder = scratchFolder();
  // Through an index of its own, so that the clone is left as it is.
  const env = { GIT_INDEX_FILE: join(scratchFolder(), 'index') };
  for (const args of [
    ['read-tree', commit],
    ['checkout-index', '--all', `--prefix=${folder}/`],
  ]) {
    const { status, stderr } = git(TEMPLATE, args, env);
    if (status !== 0) {
      throw new Refusal(`Git cannot read what is committed in ${TEMPLATE} (${stderr.trim()})`);
    }
  }
  return folder;
}

/** @returns {Files} The template's files as they are on the disk under `root`. */
export function readFiles(root) {
  const under = (folder) =>
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = folder + entry.name;
      if (LOCAL.test(entry.name)) return [];
      if (entry.isDirectory()) return folder || FOLDERS.includes(path) ? under(`${path}/`) : [];
      if (!entry.isFile()) return [];
      const file = join(root, path);
      return [[path, { content: readFileSync(file), mode: statSync(file).mode }]];
    });
  return new Map(under(''));
}

export function writeFiles(root, files) {
  for (const [path, { content, mode }] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    // A package may be read-only, so only the right to execute carries over.
    writeFileSync(join(root, path), content, { mode: mode & 0o100 ? 0o777 : 0o666 });
  }
}

/** @returns {string} */
export function textOf(files, path) {
  return String(files.get(path).content);
}

/** @returns {boolean} Whether the path is one of the files, or a folder above one. */
export function holds(files, path) {
  return [...files.keys()].some((file) => `${file}/`.startsWith(`${path}/`));
}

/** @returns {Buffer} Compressed JSON, in which each character of a file stands for one byte. */
export function pack(files) {
  const texts = [...files].map(([path, { content, mode }]) => [
    path,
    Buffer.from(content).toString('latin1'),
    mode & 0o100,
  ]);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6 };
  return brotliCompressSync(JSON.stringify(texts), { params });
}

/** @returns {Files} */
export function unpack(path) {
  const texts = JSON.parse(String(brotliDecompressSync(readFileSync(path))));
  return new Map(
    texts.map(([file, text, mode]) => [file, { content: Buffer.from(text, 'latin1'), mode }]),
  );
}
