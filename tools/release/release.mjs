// The release that `new`, `init` and `upgrade` give to a project: three tarballs, and the files that
// a workspace starts from. The package that npm packs carries it; a clone makes it when it is asked.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { unpack } from '../shared/files.mjs';
import { Refusal } from '../shared/programs.mjs';

/**
 * @typedef {object} Release
 * @property {{ version: string, commit?: string, date?: string }} record The commit is unknown in a copy that Git had no part in.
 * @property {Map<string, string>} tarballs The path of each package's tarball, by the package's name.
 * @property {import('../shared/files.mjs').Files} template The repository's files that a workspace is made from.
 */

export const REPOSITORY = fileURLToPath(new URL('../../', import.meta.url));
export const RELEASE = join(REPOSITORY, '.release');

/** @returns {Promise<Release>} */
export async function readRelease() {
  if (existsSync(join(REPOSITORY, 'libs/cli'))) await (await import('./make.mjs')).makeRelease();
  if (!existsSync(RELEASE)) {
    throw new Refusal(
      'This package lacks the release, because npm packed it without running its "prepare" ' +
        'script. Pack or install it without --ignore-scripts, or run this command in a clone',
    );
  }
  const tarballs = readdirSync(RELEASE).filter((name) => name.endsWith('.tgz'));
  return {
    record: JSON.parse(readFileSync(join(RELEASE, 'release.json'), 'utf8')),
    tarballs: new Map(tarballs.map((name) => [`@app/${name.split('-')[1]}`, join(RELEASE, name)])),
    template: unpack(join(RELEASE, 'template.br')),
  };
}
