// What a workspace keeps of the template that it came from, so that an upgrade needs no history.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from './programs.mjs';
import { IS_CLONE, pack, PACKED, TEMPLATE, textOf } from './template.mjs';

/** @typedef {import('./template.mjs').Files} Files */
/** @typedef {{ version: string, commit?: string, date?: string }} Release */
/** @typedef {{ name: string, bare: boolean }} Options */

/** The release and the options. */
export const RECORD = 'waybill.json';
/** The files as that release wrote them, before the user changed any. */
export const BASE = 'waybill.base';
export const PACKED_RELEASE = join(PACKED, 'release.json');

/** @returns {Release} This template's. The commit is unknown in a copy that Git had no part in. */
export function thisRelease(template) {
  const { version } = JSON.parse(textOf(template, 'package.json'));
  if (IS_CLONE) return { version, ...findCommit('HEAD') };
  const packed = existsSync(PACKED_RELEASE) ? JSON.parse(readFileSync(PACKED_RELEASE, 'utf8')) : {};
  return { ...packed, version };
}

/** @returns {{ commit: string, date: string } | undefined} From the template's history. */
export function findCommit(ref) {
  const show = ['log', '-1', '--no-show-signature', '--format=%H %cI', '--end-of-options'];
  const [commit, date] = git(TEMPLATE, [...show, `${ref}^{commit}`, '--']).stdout.split(/\s/);
  return date ? { commit, date } : undefined;
}

/** @returns {Files} The two files that record a workspace's `files`. */
export function recordFiles(release, options, files) {
  return new Map([
    [RECORD, { content: `${JSON.stringify({ ...release, ...options }, null, 2)}\n` }],
    [BASE, { content: pack(files) }],
  ]);
}
