// Takes parts out of files that people also edit. A parser finds them; Prettier tidies up.
import { nodesOf, type Node } from '../workspace/syntax.js';
import { fileOf } from './imports.js';

/** What is left of code without its layout, quotes and optional punctuation. */
export function essence(code: string): string {
  return code.replaceAll(/[\s,;()'"`]/g, '');
}

/** With each goes the comma after it, and a line that it had to itself. */
export function cut(text: string, ranges: Node['range'][]): string {
  return ranges
    .toSorted((a, b) => b[0] - a[0])
    .reduce((rest, [start, end]) => {
      const [head, tail] = [rest.slice(0, start), rest.slice(end).replace(/^\s*,/, '')];
      const lineEnd = /^[ \t]*(\r?\n|$)/.exec(tail)?.[0];
      if (lineEnd === undefined || !/(^|\n)[ \t]*$/.test(head)) return head + tail;
      return head.replace(/[ \t]*$/, '') + tail.slice(lineEnd.length);
    }, text);
}

export function statementsOf(path: string, text: string): { code: string; node: Node }[] {
  const body = (nodesOf(path, text)[0]?.body ?? []) as Node[];
  return body.map((node) => ({ node, code: essence(text.slice(...node.range)) }));
}

/** The names that a file imports and that `isChosen`, by the file or package and the name there. */
export function importedNames(
  path: string,
  text: string,
  isChosen: (from: string, name: string) => boolean,
): string[] {
  return nodesOf(path, text)
    .filter(({ type }) => type === 'ImportDeclaration')
    .flatMap(({ source, specifiers = [] }) =>
      specifiers.filter(({ imported }) =>
        isChosen(fileOf(path, source?.value as string), imported?.name ?? ''),
      ),
    )
    .map(({ local }) => local?.name ?? '');
}

/** Takes each name out of the lists that hold it, as itself or as `name.forRoot()`. */
export function unlist(path: string, text: string, names: string[]): string {
  const isNamed = ({ range }: Node): boolean =>
    names.includes(text.slice(...range).replace(/\.forRoot\(.*/s, ''));
  const items = nodesOf(path, text)
    .filter(({ type }) => type === 'ArrayExpression')
    .flatMap(({ elements = [] }) => elements.filter((it) => it && isNamed(it)));
  return cut(
    text,
    items.map(({ range }) => range),
  );
}

/** Whether the code outside a file's imports has that name. */
export function uses(path: string, text: string, name: string): boolean {
  const nodes = nodesOf(path, text);
  const imports = nodes.filter(({ type }) => type === 'ImportDeclaration');
  const isImport = ({ range: [at] }: Node): boolean =>
    imports.some(({ range }) => range[0] <= at && at < range[1]);
  return nodes.some((it) => it.type === 'Identifier' && it.name === name && !isImport(it));
}

/** Drops the imports of those of `names` that nothing uses. */
export function dropImports(path: string, text: string, names: string[]): string {
  const unused = names.filter((name) => !uses(path, text, name));
  const ranges = nodesOf(path, text)
    .filter(({ type }) => type === 'ImportDeclaration')
    .flatMap(({ range, specifiers = [] }) => {
      const gone = specifiers.filter(({ local }) => unused.includes(local?.name ?? ''));
      return gone.length > 0 && gone.length === specifiers.length
        ? [range]
        : gone.map((it) => it.range);
    });
  return cut(text, ranges);
}
