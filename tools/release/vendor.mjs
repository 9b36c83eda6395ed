// How a project holds a release: in vendor/, from where package.json takes the packages.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';

/** Says which release the project has. */
export const RECORD = 'vendor/waybill.json';

/** @returns {import('../shared/files.mjs').Files} The record, and the tarballs of those packages. */
export function vendorFiles(release, names) {
  return new Map([
    [RECORD, { content: `${JSON.stringify(release.record, null, 2)}\n` }],
    ...names.map((name) => [
      vendored(release, name),
      { content: readFileSync(release.tarballs.get(name)) },
    ]),
  ]);
}

/** @returns {string} What package.json says to depend on one of the packages. */
export function specOf(release, name) {
  return `file:${vendored(release, name)}`;
}

function vendored({ tarballs }, name) {
  return `vendor/${basename(tarballs.get(name))}`;
}
