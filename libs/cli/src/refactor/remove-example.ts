import { acceptingLine } from '../contracts/accepted.js';
import type { Changes } from '../generate/changes.js';
import { graphqlNames } from '../generate/service.js';
import { CommandError } from '../workspace/command-error.js';
import { CONTRACTS_INDEX } from '../workspace/contracts.js';
import { findService, schemaPath } from '../workspace/services.js';
import { dropImports, essence, importedNames, unlist, uses } from './cuts.js';
import {
  addDropMigration,
  withoutExports,
  withoutOperations,
  withoutTests,
} from './example-parts.js';
import { exampleOf, type Example } from './example.js';
import { importsOf, isCode, isWithin } from './imports.js';
import { editInStyle, placeAside, readOwnFiles } from './own-files.js';

type Files = Map<string, string>;

/** `waybill remove example`, all but the service's schema, which is written from what is left. */
export async function removeExample(
  changes: Changes,
  name: string,
  { force = false },
): Promise<string[]> {
  const example = exampleOf(findService(name));
  const folder = `apps/${name}`;
  const before = await readOwnFiles();
  const code = [...example.code.keys()].filter((path) => before.has(path));
  if (code.length === 0) throw new CommandError(`${folder} has none of the example's files.`);

  const files = new Map([...before].filter(([path]) => !code.includes(path)));
  const obstacles = cutFromSharedFiles(files, example);
  const wiring = [...files.keys()].filter(
    (path) => isWithin(path, folder) && /(\.module|\/entities)\.ts$/.test(path),
  );
  const contracts = [...example.contracts.keys()].filter((path) => before.has(path));
  const exported = contracts.flatMap((path) =>
    namesIn(before.get(path), /\bexport (?:const|type) (\w+)/g),
  );
  const users = [...files]
    .filter(([path]) => ![...wiring, ...contracts, CONTRACTS_INDEX].includes(path) && isCode(path))
    .filter(([path, text]) => exported.some((it) => text.includes(it) && uses(path, text, it)))
    .map(([path]) => path);
  const gone = users.length > 0 ? code : [...code, ...contracts];
  const keepsApi = hasOwnApi(files, name, example);
  const isGone = (from: string, imported: string): boolean =>
    gone.includes(from) ||
    (users.length === 0 && exported.includes(imported)) ||
    (!keepsApi && imported === 'SubgraphModule');

  for (const path of gone) files.delete(path);
  for (const path of wiring) {
    const text = files.get(path) ?? '';
    const names = importedNames(path, text, isGone);
    const rest = dropImports(path, unlist(path, text, names), names);
    files.set(path, rest);
    obstacles.push(...names.filter((it) => uses(path, rest, it)).map((it) => `${path} uses ${it}`));
  }
  files.set(CONTRACTS_INDEX, withoutExports(CONTRACTS_INDEX, changes.read(CONTRACTS_INDEX), gone));
  for (const [path, text] of files) {
    const imported = wiring.includes(path)
      ? []
      : importsOf(path, text).filter((it) => gone.includes(it));
    obstacles.push(...imported.map((it) => `${path} imports ${it}`));
  }
  const generated = new Map([...example.code, ...example.contracts]);
  const edited = gone.filter(
    (path) => essence(before.get(path) ?? '') !== essence(generated.get(path) ?? ''),
  );
  if (!force) refuseIfOwned(edited, obstacles);

  const place = placeAside(`${name}-example`);
  for (const path of gone) {
    if (edited.includes(path)) changes.move(path, `${place}/${path}`);
    else changes.remove(path);
  }
  for (const [path, text] of files) {
    if (text === '' && example.operations.has(path)) changes.remove(path);
    else await editInStyle(changes, path, before.get(path) ?? '', text);
  }
  // An entity of the user's may have taken the table over.
  const isTableUsed = [...files].some(
    ([path, text]) =>
      isWithin(path, folder) &&
      path.endsWith('.ts') &&
      !/\/migrations\/|\.spec\.ts$/.test(path) &&
      new RegExp(`\\b${example.table}\\b`).test(text),
  );
  const dropsTable = example.creation !== undefined && !isTableUsed;
  if (dropsTable) addDropMigration(changes, `${folder}/src`, example);

  const stored = gone.flatMap((path) =>
    namesIn(before.get(path), /\bdefine(?:Job|Topic)\(\s*['"]([\w.-]+)/g),
  );
  const consumed = contracts.flatMap((path) =>
    namesIn(before.get(path), /\bdefineTopic\(\s*['"]([\w.-]+)/g),
  );
  return [
    dropsTable
      ? `The new migration drops the table ${example.table}, when ${name} next starts.`
      : `The table ${example.table} stays.`,
    ...(users.length > 0
      ? [`The example's topic stays, since it is used in ${users.join(', ')}.`]
      : []),
    ...(obstacles.length > 0
      ? [['These are left for you to mend:', ...obstacles].join('\n  ')]
      : []),
    "If the example was ever merged, the contract check needs this line in the commit's message:\n" +
      `  ${acceptingLine([...stored, ...consumed])}`,
  ];
}

/** Returns what the user's share of those files still needs of the example's. */
function cutFromSharedFiles(files: Files, { tests, operations }: Example): string[] {
  for (const [path, generated] of operations) {
    const text = files.get(path);
    if (text !== undefined) files.set(path, withoutOperations(path, text, generated));
  }
  return tests
    .filter(({ path }) => files.has(path))
    .flatMap((test) => {
      const { text, needs } = withoutTests(test, files.get(test.path) ?? '');
      files.set(test.path, text);
      return needs.map((it) => `${test.path} has a test of your own that uses ${it}`);
    });
}

/** A subgraph needs a resolver. One that a library brings shows only in the schema. */
function hasOwnApi(files: Files, name: string, { schema }: Example): boolean {
  const isResolver = ([path, text]: [string, string]): boolean =>
    isWithin(path, `apps/${name}/src`) && !path.endsWith('.spec.ts') && /@Resolver\(/.test(text);
  const current = files.get(schemaPath(name));
  const own = schema ? graphqlNames(schema) : [];
  const isRootField = (it: string): boolean => it.includes('.');
  const fromElsewhere = current
    ? graphqlNames(current)
        .filter(isRootField)
        .some((it) => !own.includes(it))
    : false;
  const hasSharedResolver = [...files].some(
    ([path, text]) => isWithin(path, 'libs') && /@Resolver\(/.test(text),
  );
  return [...files].some(isResolver) || (fromElsewhere && hasSharedResolver);
}

function refuseIfOwned(edited: string[], obstacles: string[]): void {
  if (edited.length + obstacles.length === 0) return;
  throw new CommandError(
    [
      'Some of the example has become your own, so nothing was changed:',
      ...edited.map((path) => `  ${path} is not as this release generates it`),
      ...obstacles.map((it) => `  ${it}`),
      'Move what you need into other files. Or add --force, which sets edited files aside in .waybill/removed.',
    ].join('\n'),
  );
}

function namesIn(text: string | undefined, pattern: RegExp): string[] {
  return [...(text ?? '').matchAll(pattern)].flatMap(([, name]) => name ?? []);
}
