// The example's share of files that also hold the user's own.
import { Kind, parse, type DefinitionNode } from 'graphql/language/index.js';
import type { Changes } from '../generate/changes.js';
import { addToConstant } from '../generate/source-edits.js';
import { addTemplates } from '../generate/templates.js';
import { CommandError } from '../workspace/command-error.js';
import { cut, dropImports, importedNames, statementsOf, uses } from './cuts.js';
import type { Example } from './example.js';
import { fileOf } from './imports.js';

/** Keeps the user's tests and those of a bare service. `needs` are the example's helpers that they use. */
export function withoutTests(
  { path, text: generated, bare }: Example['tests'][number],
  text: string,
): { text: string; needs: string[] } {
  const codeOf = (source: string): string[] => statementsOf(path, source).map(({ code }) => code);
  const kept = codeOf(bare);
  const own = codeOf(generated).filter((code) => !kept.includes(code));
  const gone = statementsOf(path, text).filter(
    ({ node, code }) => node.type !== 'ImportDeclaration' && own.includes(code),
  );
  const rest = cut(
    text,
    gone.map(({ node }) => node.range),
  );
  const declared = gone.flatMap(
    ({ node }) =>
      /^(?:const|let|(?:async )?function) (\w+)/.exec(text.slice(...node.range))?.[1] ?? [],
  );
  const redeclares = (name: string): boolean =>
    new RegExp(`\\b(const|let|function) ${name}\\b`).test(rest);
  return {
    text: dropImports(
      path,
      rest,
      importedNames(path, rest, () => true),
    ),
    needs: declared.filter(
      (name) =>
        new RegExp(`(?<![.\\w])${name}\\s*[(,)]`).test(rest) &&
        uses(path, rest, name) &&
        !redeclares(name),
    ),
  };
}

/** Keeps the user's operations, each with the comments above it. */
export function withoutOperations(path: string, text: string, generated: string): string {
  const definitions = (source: string): readonly DefinitionNode[] => {
    try {
      return parse(source).definitions;
    } catch (error) {
      throw new CommandError(`${path} is not valid GraphQL: ${(error as Error).message}`);
    }
  };
  const nameOf = (it: DefinitionNode): string | undefined =>
    it.kind === Kind.OPERATION_DEFINITION ? it.name?.value : undefined;
  const own = definitions(generated).flatMap((it) => nameOf(it) ?? []);
  if (!text.trim()) return '';
  const kept = definitions(text).flatMap((it, index, all) =>
    own.includes(nameOf(it) ?? '') ? [] : text.slice(all[index - 1]?.loc?.end ?? 0, it.loc?.end),
  );
  return kept.join('').trim() && kept.join('').trimStart() + (/\r?\n$/.exec(text)?.[0] ?? '');
}

export function withoutExports(path: string, text: string, files: string[]): string {
  const gone = statementsOf(path, text).filter(
    ({ node: { source } }) => source && files.includes(fileOf(path, source.value as string)),
  );
  const rest = cut(
    text,
    gone.map(({ node }) => node.range),
  );
  // Without it, the file would be no module.
  return statementsOf(path, rest).length > 0 ? rest : `${rest}export {};\n`;
}

/** The first migration may have run, so it stays, and another undoes it. */
export function addDropMigration(
  changes: Changes,
  folder: string,
  { table, creation }: Example,
): void {
  const path = `${folder}/migrations/index.ts`;
  // TypeORM orders migrations by these digits, whatever this clock says.
  const earlier = (changes.read(path).match(/\d{13}/g) ?? []).map((digits) => Number(digits) + 1);
  const timestamp = String(Math.max(Date.now(), ...earlier));
  const [name, Migration] = ['drop-example', `DropExample${timestamp}`];
  addTemplates(changes, 'migration', `${folder}/migrations`, {
    name,
    timestamp,
    Migration,
    options: '',
    runner: 'runner',
    up: `await runner.query('DROP TABLE IF EXISTS ${table}');`,
    down: `await runner.query(\`${creation}\`);`,
  });
  addToConstant(
    changes,
    { path, name: Migration, from: `./${timestamp}-${name}.js` },
    'migrations',
  );
}
