import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { userCache } from '../../../libs/cli/src/stack/cache.js';
import { PROGRAM } from './system.js';

export async function commitOf(ref: string) {
  const found = await execa({ reject: false })`git rev-parse --verify -q ${`${ref}^{commit}`}`;
  if (found.failed) {
    throw new Error(`Git does not know "${ref}". In a shallow clone, run git fetch --unshallow.`);
  }
  return found.stdout;
}

/** A commit with its own dependencies, kept in the cache, and with today's ledger copied into it. */
export async function checkOut(commit: string) {
  const root = join(userCache(), 'releases', commit);
  // npm writes this file last.
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) {
    console.log(`Installing ${commit} in ${root}`);
    await mkdir(root, { recursive: true });
    await execa({ encoding: 'buffer' })`git archive ${commit}`.pipe`tar -x -C ${root}`;
    // Not `npm ci`, since npm 10 refuses the lock file of aa59faf. Its versions are still used.
    await execa({ cwd: root })`npm install --include=dev --ignore-scripts --no-audit --no-fund`;
  }
  await rm(join(root, PROGRAM), { recursive: true, force: true });
  await cp(PROGRAM, join(root, PROGRAM), { recursive: true });
  return root;
}
