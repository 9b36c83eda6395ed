// The files that `sync` writes from the workspace's services, over whatever they hold.
import { spawnSync } from 'node:child_process';
import { LOCK_FILE } from '../project.mjs';
import { isSame } from '../text.mjs';

const PRINT_DERIVED_FILES = `
  await import('@oxc-node/core/register');
  const { derivedFiles } = await import('./tools/sync/derived-files.ts');
  const { readWorkspace } = await import('./tools/workspace/workspace.ts');
  console.log(JSON.stringify([...derivedFiles(readWorkspace())]));`;

/**
 * Only the workspace's own tools know what they wrote, and they cannot say before they are installed.
 *
 * @param {import('./conversion.mjs').Conversion} conversion
 */
export function saveHandEdits({ plan, project, edits }, dryRun) {
  const options = { cwd: project.root, encoding: 'utf8', maxBuffer: Infinity };
  if (!dryRun && project.has(LOCK_FILE) && !project.has('node_modules')) {
    console.log(
      'Installing the old dependencies, to look for edits in the files that sync writes...',
    );
    spawnSync('npm', ['ci', '--include=dev', '--no-audit', '--ignore-scripts'], options);
  }
  const { status, stdout } = spawnSync(
    process.execPath,
    ['--input-type=module', '--eval', PRINT_DERIVED_FILES],
    options,
  );
  if (status !== 0) {
    plan.note(
      "The workspace's old tools do not run, so an edit by hand in a file that sync writes cannot " +
        'be told. After the upgrade, git diff docker shows any.',
    );
    return;
  }
  for (const [path, text] of JSON.parse(stdout.trimEnd().split('\n').at(-1))) {
    // `sync` keeps the user's options in nest-cli.json.
    if (path === 'nest-cli.json' || isSame(project.read(path) ?? text, text)) continue;
    edits.set(path, text);
    plan.overwritten.push(path);
  }
}
