// Installs packages of conda-forge into the cache, for programs that Debian does not have.
import { join } from 'node:path';
import { execa } from 'execa';
import { fillOnce, programCache } from '../../libs/cli/src/stack/cache.js';

const folderOf = (packages: string[]) => join(programCache(), `conda-${packages.join('-')}`);

export const condaPrefix = (packages: string[]) => join(folderOf(packages), 'env');

export const condaProgram = (packages: string[], command: string) =>
  join(condaPrefix(packages), 'bin', command);

export function installFromConda(packages: string[]) {
  return fillOnce(folderOf(packages), async (draft) => {
    const source = ['--override-channels', '--channel', 'conda-forge'];
    const create = ['create', '--yes', '--quiet', '--prefix', join(draft, 'env'), ...source];
    const result = await execa('micromamba', [...create, ...packages], { reject: false });
    if (result.code === 'ENOENT')
      throw new Error('This machine has no micromamba to download with.');
    if (result.failed) throw new Error(`micromamba could not get ${packages[0]}: ${result.stderr}`);
  });
}
