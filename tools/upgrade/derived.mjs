// The files that `sync` and `schema` write from the workspace's own services, and so never merge.
import { spawnSync } from 'node:child_process';
import { isSame, parseJson } from './merge.mjs';

const WITHOUT_NOTICE = /^(nest-cli\.json|apps\/[^/]+\/(tsconfig\.app\.json|schema\.graphql))$/;
const NOTICE = '# Written from services.json';

const PRINT_DERIVED_FILES = `
  await import('@oxc-node/core/register');
  const { derivedFiles } = await import('./tools/sync/derived-files.ts');
  const { readWorkspace } = await import('./tools/workspace/workspace.ts');
  console.log(JSON.stringify([...derivedFiles(readWorkspace())]));`;

export function isDerived(path, content) {
  return WITHOUT_NOTICE.test(path) || String(content).startsWith(NOTICE);
}

/** @returns {import('./plan.mjs').Step[]} With a conflict for each file in which `sync` drops the user's text. */
export function markHandEdits(workspace, steps) {
  const edited = new Set([
    ...writtenByOwnSync(workspace)
      // `sync` keeps the user's options in this one.
      .filter(([path]) => path !== 'nest-cli.json')
      .filter(([path, text]) => workspace.read(path) && !isSame(path, workspace.read(path), text))
      .map(([path]) => path),
    ...steps
      .filter(({ path, action }) => action === 'derive' && !WITHOUT_NOTICE.test(path))
      .map(({ path }) => path)
      .filter((path) => workspace.read(path)?.includes(NOTICE) === false),
  ]);
  const reason =
    'sync writes this file over what you wrote, which git diff shows; move that to an override or an overlay';
  return [
    ...steps.filter(({ path }) => !edited.has(path)),
    ...[...edited].map((path) => ({ path, action: 'conflict', reason, isOverwritten: true })),
  ];
}

/** Only the workspace's own tools know the text, and they cannot say before they are installed. */
function writtenByOwnSync({ root }) {
  const args = ['--input-type=module', '--eval', PRINT_DERIVED_FILES];
  const options = { cwd: root, encoding: 'utf8', maxBuffer: Infinity };
  return parseJson(spawnSync(process.execPath, args, options).stdout) ?? [];
}
