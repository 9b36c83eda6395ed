// An app with no GraphQL installs none of its packages. Imports of types count, for the declarations.
import { globSync } from 'tinyglobby';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '..');
const OF_GRAPHQL =
  /^(graphql|graphql-ws|ws|dataloader|@nestjs\/(graphql|apollo)|@(apollo|graphql-tools|as-integrations)\/[^/]+)(?=\/|$)/;

function packagesOf(entry: string): string[] {
  const [files, packages] = [new Set([join(SOURCE, entry)]), new Set<string>()];
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      const name = OF_GRAPHQL.exec(fileName)?.[0];
      if (name) packages.add(name);
      if (fileName.startsWith('.')) files.add(join(dirname(file), fileName.replace(/js$/, 'ts')));
    }
  }
  return [...packages];
}

test("only GraphQL's entry points reach its packages", () => {
  const entries = globSync('**/index.ts', { cwd: SOURCE });
  expect(entries).toContain('testing/index.ts');
  expect(entries.filter((entry) => packagesOf(entry).length > 0).toSorted()).toEqual([
    'graphql/index.ts',
    'graphql/server/index.ts',
  ]);
});

test('each of them is an optional peer', () => {
  const { peerDependenciesMeta } = JSON.parse(
    readFileSync(join(SOURCE, '../package.json'), 'utf8'),
  );
  const used = ['graphql/index.ts', 'graphql/server/index.ts'].flatMap(packagesOf);
  expect(used.filter((name) => !peerDependenciesMeta[name]?.optional)).toEqual([]);
});
