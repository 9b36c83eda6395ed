// What `waybill new`, `init` and `upgrade` ask of other programs, and of the command line.
import { spawnSync } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

export const WAYBILL = [process.execPath, 'node_modules/@app/cli/bin/waybill.js'];

/** Where the dependencies that npm installed to pack the template wait for `waybill new`. */
export const SPARE_MODULES = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'waybill',
  'spare-node-modules',
);

export class Refusal extends Error {}

/** Runs a command's body, and ends with exit code 1 if it throws. */
export async function main(body) {
  try {
    await body(process.argv.slice(3));
  } catch (error) {
    // An error with a code is about the arguments or the disk, and its message says all.
    console.error(error instanceof Refusal || error.code ? error.message : error);
    process.exit(1);
  }
}

/** `npm run` moves to the package's root, and leaves the user's folder in INIT_CWD. */
export function userFolder() {
  return process.env.npm_lifecycle_event === 'waybill' ? process.env.INIT_CWD : process.cwd();
}

/** Shows only the program's errors, and throws if it fails. */
export function run(cwd, command, ...args) {
  const { status, error } = spawnSync(command, args, {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (status === 0) return;
  const reason = error ? ` (${error.message})` : '';
  throw new Refusal(`"${basename(command)} ${args.join(' ')}" failed${reason}`);
}

/** @returns {{ status: number, stdout: string, stderr: string }} */
export function git(cwd, args, env = {}) {
  const result = spawnSync('git', args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (result.error) throw new Refusal(`This command needs Git (${result.error.message})`);
  return result;
}

export function install(root) {
  try {
    renameSync(SPARE_MODULES, join(root, 'node_modules'));
    // These led to the template's own packages.
    for (const links of ['@app', '.bin/waybill', '.package-lock.json']) {
      rmSync(join(root, 'node_modules', links), { recursive: true, force: true });
    }
  } catch {
    // There are none, unless npm has just fetched this template from Git.
  }
  console.log('Installing the dependencies...');
  // Not `npm ci`: this also fits the lock file to the workspace's name and dependencies.
  run(root, 'npm', 'install', '--include=dev', '--no-audit', '--loglevel=error');
}
