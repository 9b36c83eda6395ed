// Lint keeps the library's layers apart. This finds a circle between any two folders at all.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const isWithin = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);

test('imports run one way between folders', () => {
  const uses = new Map<string, Set<string>>();
  const files = ['apps', 'libs']
    .flatMap((root) => readdirSync(root, { recursive: true }).map((it) => join(root, String(it))))
    .filter((path) => /(?<!\.spec)\.tsx?$/.test(path));
  for (const file of files) {
    const from = dirname(file);
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\..+?)'/g)) {
      const to = dirname(join(from, path!));
      // A folder's top level holds both what its parts share and the module that joins them.
      if (isWithin(from, to) || isWithin(to, from)) continue;
      uses.set(from, (uses.get(from) ?? new Set()).add(to));
    }
  }

  const inCircles = [...uses].filter(([folder, direct]) => {
    const reached = new Set(direct);
    for (const next of reached) uses.get(next)?.forEach((it) => reached.add(it));
    return reached.has(folder);
  });
  expect(uses.get('libs/cli/src/stack')).toContain('libs/cli/src/workspace');
  expect(inCircles).toEqual([]);
});
