import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { RECORD } from '../release/vendor.mjs';
import { git, Refusal } from '../shared/programs.mjs';
import { parseJson, plain } from './text.mjs';

export const LOCK_FILE = 'package-lock.json';

/** The user's workspace or Nest project, as it is before the upgrade. */
export class Project {
  /** Finds the project that `folder` lies in. */
  constructor(folder) {
    for (this.root = folder; !this.#isRoot(); this.root = dirname(this.root)) {
      if (this.root !== dirname(this.root)) continue;
      throw new Refusal(
        `${folder} is not in a workspace or a project that has Waybill: no folder at or above it ` +
          `has ${RECORD}. To add Waybill to a Nest project, run waybill init.`,
      );
    }
    if (this.has('tools/new/main.mjs')) {
      throw new Refusal(
        `${this.root} is the template itself, which Git brings up to date. ` +
          'Run this command in a workspace that `waybill new` made.',
      );
    }
    this.isWorkspace = this.has('services.json') && this.has('apps/gateway');
  }

  #isRoot() {
    const marks = ['waybill.base', 'tools/cli.ts', 'tools/new/main.mjs'];
    if (this.has('services.json') && marks.some((it) => this.has(it))) return true;
    // A team that takes the packages from a registry may have deleted the record.
    return this.has(RECORD) || /"@app\/cli": *"/.test(this.text('package.json') ?? '');
  }

  has(path) {
    return existsSync(join(this.root, path));
  }

  /** @returns {Uint8Array | undefined} Never through a link. */
  read(path) {
    return this.has(path) && !this.#isInTheWay(path)
      ? readFileSync(join(this.root, path))
      : undefined;
  }

  /** @returns {string | undefined} */
  text(path) {
    return this.read(path) && plain(this.read(path));
  }

  json(path) {
    return parseJson(path, this.read(path));
  }

  /** @returns {string[]} The files that Git tracks, or those that the arguments of `ls-files` select. */
  list(...args) {
    return git(this.root, ['ls-files', '-z', ...args])
      .stdout.split('\0')
      .slice(0, -1);
  }

  checkClean() {
    const status = ['status', '--porcelain', '--untracked-files=normal', '--', '.'];
    const { status: failed, stdout, stderr } = git(this.root, status);
    if (failed) {
      throw new Refusal(
        `An upgrade needs the project to be in Git, so that you can review and undo it. Git says:\n  ${stderr.trim()}\n` +
          'To start a repository: git init && git add --all && git commit --message "Start"',
      );
    }
    refuseAny(
      stdout.split('\n').slice(0, -1),
      'The working tree is not clean. Commit or stash these changes first, so that Git can undo the upgrade:',
    );
  }

  /** @param {string[]} paths The files that are to be written or removed. */
  checkThatGitCanUndo(paths) {
    refuseAny(
      paths.filter((path) => this.#isInTheWay(path)),
      'A link, a folder or a file of yours is in the way of these files. Move it first:',
    );
    // Git reports no change to a file that is marked skip-worktree or assume-unchanged.
    const watched = new Set(this.list('-v'));
    // Nothing of the user's is in vendor/, and a team that ignores its lock file has none to lose.
    const isOwn = (path) => path !== LOCK_FILE && !path.startsWith('vendor/');
    refuseAny(
      paths.filter((path) => isOwn(path) && this.has(path) && !watched.has(`H ${path}`)),
      'The upgrade would change files that Git ignores, and so could not restore. Commit them first:',
    );
  }

  /** Whether a folder or a link is where the file would be, or a file or a link where its folder would. */
  #isInTheWay(path) {
    const at = (it) => lstatSync(join(this.root, it), { throwIfNoEntry: false });
    return (
      foldersAbove(path).some((it) => at(it)?.isDirectory() === false) ||
      at(path)?.isFile() === false
    );
  }
}

/** @returns {string[]} The outermost first. */
export function foldersAbove(path) {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [...foldersAbove(folder), folder];
}

function refuseAny(lines, reason) {
  const more = lines.length > 10 ? [`and ${lines.length - 10} more`] : [];
  if (lines.length > 0) throw new Refusal([reason, ...lines.slice(0, 10), ...more].join('\n  '));
}
