import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, Refusal } from '../shared/programs.mjs';

/** Makes the Git repository and its first commit. The workspace is of use without either. @returns {string} What happened. */
export function startRepository(root) {
  const failure = (...args) => {
    const { status, stderr } = git(root, args);
    return status === 0 ? undefined : (stderr.trim().split('\n').at(-1) ?? '');
  };
  try {
    // Status 1 means that a repository above would track this folder.
    if (!existsSync(join(root, '.git')) && git(root, ['check-ignore', '.']).status === 1) {
      return 'The workspace lies in a Git repository already, so commit it there.';
    }
    const problem =
      failure('init', '--initial-branch=main') ??
      failure('add', '--all') ??
      // A user's own rules may ignore tarballs, and no clone installs without these.
      failure('add', '--force', 'vendor') ??
      failure('commit', '--message', 'Start the workspace');
    return problem === undefined
      ? 'Made the Git repository, and its first commit.'
      : `Make the first commit yourself, because Git could not (${problem}).`;
  } catch (error) {
    if (error instanceof Refusal)
      return 'Git is not installed, so the workspace has no repository.';
    throw error;
  }
}
