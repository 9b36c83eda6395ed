// Sets of files that are held in memory.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** @typedef {Map<string, { content: Uint8Array | string, mode?: number }>} Files By path, with `/`. */

const FOLDERS = ['.ci', '.github', 'apps', 'docker', 'docs', 'libs', 'tools'];
/** What a copy gathers in use. */
const LOCAL = /^(node_modules|dist|\.git|\.env(?!\.example$).*|.*\.(tgz|cpuprofile|log))$/;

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

/** @returns {string} A file's content as text, which has no byte-order mark. */
export function decode(content) {
  return new TextDecoder().decode(Buffer.from(content));
}

/** @returns {string} */
export function textOf(files, path) {
  return decode(files.get(path).content);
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
