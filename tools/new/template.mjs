// Reads the template: the checkout, or the installed package, that this file is in.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {Map<string, { content: Uint8Array | string, mode?: number }>} Files By path, with `/`. */

export const TEMPLATE = fileURLToPath(new URL('../../', import.meta.url));
export const PACKED = join(TEMPLATE, 'tools/new/packed');
export const LEFT_OUT_BY_NPM = ['.gitignore', '.npmrc', 'package-lock.json'];

/** Where the dependencies that npm installed to pack the template wait for `waybill new`. */
export const SPARE_MODULES = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'waybill',
  'spare-node-modules',
);

const FOLDERS = ['.ci', '.github', 'apps', 'docker', 'docs', 'libs', 'test', 'tools'];
/** What a checkout gathers in use. */
const LOCAL = /^(node_modules|dist|\.git|\.env(?!\.example$).*|.*\.(tgz|cpuprofile|log))$/;

export class Refusal extends Error {}

/** @returns {string} Where a package holds the file, under a name that npm leaves alone. */
export function packedCopy(name) {
  return join(PACKED, `${name.replace(/^\./, '')}.txt`);
}

/** @returns {Files} */
export function readTemplate() {
  const files = new Map(readFolder(''));
  for (const name of LEFT_OUT_BY_NPM.filter((name) => !files.has(name))) {
    if (!existsSync(packedCopy(name))) {
      throw new Refusal(
        `This package lacks its ${name}, because npm packed it without running its "prepare" ` +
          'script. Pack or install it without --ignore-scripts, or run this command in a clone.',
      );
    }
    files.set(name, { content: readFileSync(packedCopy(name)) });
  }
  return files;
}

function readFolder(folder) {
  return readdirSync(join(TEMPLATE, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder + entry.name;
    if (LOCAL.test(entry.name)) return [];
    if (entry.isDirectory()) return folder || FOLDERS.includes(path) ? readFolder(`${path}/`) : [];
    if (!entry.isFile()) return [];
    const file = join(TEMPLATE, path);
    return [[path, { content: readFileSync(file), mode: statSync(file).mode }]];
  });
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
