// What the user's files say of the files that go.
import { posix } from 'node:path';
import { isSame, isText } from '../text.mjs';

export const CODE = /\.[cm]?[jt]sx?$/;

const WRITTEN_BY_SYNC = '# Written from services.json';
const SPECIFIER = /(?<=\b(?:from|import|require)\s*\(?\s*['"])[^'"\n]+(?=['"])/g;
const MENTION = /\w[\w.-]*(\/[\w.-]*\w)+/g;
const STACK_IMPORT =
  /(?<=import (?:type )?\{(?:\s*(?:type )?(?:sharedStack|TestStack)(?: as \w+)?,?)+\s*\} from ['"])\.[^'"]*support\/stack(\.[jt]s)?(?=['"])/g;
const LIBRARY_IMPORT =
  /(?<=['"])(?:\.\.\/)+(?:libs\/)?platform\/src\/([\w/-]+)\/index\.js(?=['"])/g;

/** @returns {string[]} */
export function importsOf(content) {
  return String(content ?? '').match(SPECIFIER) ?? [];
}

/** @returns {string[]} The files that a file imports by a relative path. */
export function relativeImports(path, content) {
  return (CODE.test(path) ? importsOf(content) : [])
    .filter((it) => it.startsWith('.'))
    .map((it) => posix.join(posix.dirname(path), it))
    .flatMap((it) => [it, it.replace(/\.js$/, '.ts')]);
}

/**
 * Leads an import to the package that has it now, and lists those that no package has.
 *
 * @param {import('./conversion.mjs').Conversion} conversion
 */
export function followReferences({ plan, project, base, target }) {
  const isGone = (path) => plan.files.has(path) && !plan.read(path);
  const isOwnEntry = (name) => {
    const entry = name.replace(/^@app\/platform\/(.+)/, 'libs/platform/src/$1/index.ts');
    return isGone(entry) && !base.has(entry);
  };
  const [broken, stale] = [[], []];
  for (const path of new Set([...project.list(), ...plan.files.keys()])) {
    const content = plan.read(path);
    if (!content || !isText(content) || isSame(content, target.get(path)?.content)) continue;
    let text = String(content);
    if (text.includes(WRITTEN_BY_SYNC)) continue;
    if (CODE.test(path)) {
      text = text
        .replaceAll(STACK_IMPORT, '@app/cli/testing')
        .replaceAll(LIBRARY_IMPORT, '@app/platform/$1');
      if (text !== String(content)) plan.write(path, text);
    }
    const imported = [
      ...relativeImports(path, text).filter(isGone),
      ...importsOf(text).filter(isOwnEntry),
    ];
    const named = new Set(text.match(MENTION)?.filter(isGone));
    if (imported.length > 0) broken.push(`${path}: ${imported.join(', ')}`);
    else if (named.size > 0 && !path.startsWith('docs/'))
      stale.push(`${path}: ${[...named].join(', ')}`);
  }
  plan.leaveToUser('Mend these files of yours, which import code that is gone:', broken);
  plan.note('These files of yours name files that are gone:', stale);
}
