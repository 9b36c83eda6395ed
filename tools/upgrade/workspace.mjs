import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { findWorkspace } from '../bin/find-workspace.mjs';
import { git, Refusal } from '../new/programs.mjs';
import { LOCK_FILE } from './dependencies.mjs';

/** The user's workspace as it is before the upgrade. Refuses one that Git could not restore. */
export class Workspace {
  constructor(folder) {
    this.root = findWorkspace(folder);
    if (this.root === undefined) {
      throw new Refusal(
        `${folder} is not in a workspace: no folder at or above it has services.json and tools/cli.ts.`,
      );
    }
    if (this.has('tools/new/main.mjs')) {
      throw new Refusal(
        `${this.root} is the template itself, which Git brings up to date. ` +
          'Run this command in a workspace that `waybill new` made.',
      );
    }
    this.#checkClean();
    /** The paths that Git knows. */
    this.tracked = new Set(git(this.root, ['ls-files', '-z']).stdout.split('\0').slice(0, -1));
  }

  has(path) {
    return existsSync(join(this.root, path));
  }

  /** @returns {Buffer | undefined} */
  read(path) {
    return this.has(path) && !this.isInTheWay(path)
      ? readFileSync(join(this.root, path))
      : undefined;
  }

  /** Whether a folder or a link is where the file would be, or a file or a link where its folder would. */
  isInTheWay(path) {
    const at = (it) => lstatSync(join(this.root, it), { throwIfNoEntry: false });
    return (
      foldersAbove(path).some((it) => at(it)?.isDirectory() === false) ||
      at(path)?.isFile() === false
    );
  }

  checkThatGitCanUndo(steps) {
    // Git reports no change to a file that is marked skip-worktree or assume-unchanged.
    const listing = git(this.root, ['ls-files', '-z', '-v']).stdout.split('\0');
    const watched = new Set(listing.filter((it) => it[0] === 'H').map((it) => it.slice(2)));
    const unknown = steps
      .filter(
        ({ content, remove, isOverwritten }) => content !== undefined || remove || isOverwritten,
      )
      .flatMap(({ path, remove }) => (remove ? [path, remove] : [path]))
      .filter((path) => path !== LOCK_FILE && this.has(path) && !watched.has(path));
    if (unknown.length === 0) return;
    throw new Refusal(
      `The upgrade would change files that Git ignores, and so could not restore. Commit them first:\n${firstOf([...new Set(unknown)])}`,
    );
  }

  #checkClean() {
    const status = ['status', '--porcelain', '--untracked-files=normal', '--', '.'];
    const { status: failed, stdout, stderr } = git(this.root, status);
    if (failed) {
      throw new Refusal(
        `An upgrade needs the workspace to be in Git, so that you can review and undo it. Git says:\n  ${stderr.trim()}\n` +
          'To start a repository: git init && git add --all && git commit --message "Start"',
      );
    }
    if (stdout === '') return;
    throw new Refusal(
      `The working tree is not clean. Commit or stash these changes first, so that Git can undo the upgrade:\n${firstOf(stdout.trimEnd().split('\n'))}`,
    );
  }
}

/** @returns {string[]} The outermost first. */
export function foldersAbove(path) {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [...foldersAbove(folder), folder];
}

function firstOf(lines) {
  const more = lines.length > 10 ? [`and ${lines.length - 10} more`] : [];
  return [...lines.slice(0, 10), ...more].map((line) => `  ${line}`).join('\n');
}
