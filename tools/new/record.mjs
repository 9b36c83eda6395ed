// What a workspace keeps of the template that it came from, so that an upgrade needs no history.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { git } from './programs.mjs';
import { PACKED, TEMPLATE } from './template.mjs';

/** @typedef {import('./template.mjs').Files} Files */
/** @typedef {{ version: string, commit?: string, date?: string }} Release */
/** @typedef {{ name: string, bare: boolean }} Options */

/** The release and the options. */
export const RECORD = 'waybill.json';
/** The files as that release wrote them, before the user changed any. */
export const BASE = 'waybill.base';
export const PACKED_RELEASE = join(PACKED, 'release.json');

/** Git itself would answer for a repository that the template is merely installed in. */
export const IS_CLONE = existsSync(join(TEMPLATE, '.git'));

/** @returns {Release} This template's. The commit is unknown in a copy that Git had no part in. */
export function thisRelease() {
  const { version } = JSON.parse(readFileSync(join(TEMPLATE, 'package.json'), 'utf8'));
  if (IS_CLONE) return { version, ...findCommit('HEAD') };
  const packed = existsSync(PACKED_RELEASE) ? JSON.parse(readFileSync(PACKED_RELEASE, 'utf8')) : {};
  return { ...packed, version };
}

/** @returns {{ commit: string, date: string } | undefined} From the template's history. */
export function findCommit(ref) {
  const show = ['log', '-1', '--no-show-signature', '--format=%H %cI', '--end-of-options'];
  try {
    const [commit, date] = git(TEMPLATE, [...show, `${ref}^{commit}`, '--']).stdout.split(/\s/);
    return date ? { commit, date } : undefined;
  } catch {
    // Making a workspace does not need Git.
    return undefined;
  }
}

/** @returns {Files} The two files that record a workspace's `files`. */
export function recordFiles(release, options, files) {
  return new Map([
    [RECORD, { content: `${JSON.stringify({ ...release, ...options }, null, 2)}\n` }],
    [BASE, { content: pack(files) }],
  ]);
}

/** @returns {Buffer} Compressed JSON, in which each character of a file stands for one byte. */
export function pack(files) {
  const texts = [...files].map(([path, it]) => [path, Buffer.from(it.content).toString('latin1')]);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 6 };
  return brotliCompressSync(JSON.stringify(texts), { params });
}

/** @returns {Files} */
export function unpack(path) {
  const texts = JSON.parse(String(brotliDecompressSync(readFileSync(path))));
  return new Map(texts.map(([file, text]) => [file, { content: Buffer.from(text, 'latin1') }]));
}
