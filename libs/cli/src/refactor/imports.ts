import { posix } from 'node:path';

const RELATIVE = /(?<=(['"]))\.\.?\/[^'"\n]*(?=\1)/g;
const IMPORTED = /(?<=\b(?:from|import|require)\s*\(?\s*(['"]))\.\.?\/[^'"\n]*(?=\1)/g;

export function isCode(path: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(path);
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** The TypeScript file that `specifier` means in the file at `path`, if it is relative. */
export function fileOf(path: string, specifier: string): string {
  if (!specifier.startsWith('.')) return specifier;
  return `${posix.join(posix.dirname(path), specifier).replace(/\.[jt]s$/, '')}.ts`;
}

/** The files that a file imports by a relative path. */
export function importsOf(path: string, text: string): string[] {
  return isCode(path) ? (text.match(IMPORTED) ?? []).map((it) => fileOf(path, it)) : [];
}

/** Mends the relative paths in a file that lead into a folder which moves. */
export function followMove(path: string, text: string, from: string, to: string): string {
  const moved = (it: string): string => (isWithin(it, from) ? to + it.slice(from.length) : it);
  const [before, after] = [posix.dirname(path), posix.dirname(moved(path))];
  return text.replaceAll(RELATIVE, (specifier) => {
    const target = moved(posix.join(before, specifier));
    if (posix.join(after, specifier) === target) return specifier;
    const way = posix.relative(after, target) + (specifier.endsWith('/') ? '/' : '');
    return way.startsWith('../') ? way : `./${way}`;
  });
}
