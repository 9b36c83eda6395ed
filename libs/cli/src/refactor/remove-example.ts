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

  const contracts = [...example.contracts.keys()].filter((path) => before.has(path));
  const files = new Map([...before].filter(([path]) => ![...code, ...contracts].includes(path)));
  const obstacles = cutFromSharedFiles(files, example);
  const namesIn = (paths: string[], pattern: RegExp): string[] =>
    paths.flatMap((path) => before.get(path)?.match(pattern) ?? []);
  const exported = namesIn(contracts, /(?<=\bexport (const|type) )\w+/g);
  const users = usersOf(files, exported, folder);
  const gone = users.length > 0 ? code : [...code, ...contracts];
  const unwanted = [
    ...(users.length > 0 ? [] : exported),
    ...(hasOwnApi(files, name, example) ? [] : ['SubgraphModule']),
  ];
  obstacles.push(...unwire(files, folder, gone, unwanted));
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
  const table = new RegExp(`\\b${example.table}\\b`);
  const dropsTable = example.creation && !sourcesIn(files, folder).some((it) => table.test(it));
  if (dropsTable) addDropMigration(changes, `${folder}/src`, example);

  const stored = namesIn([...code, ...contracts], /(?<=\bdefine(Job|Topic)\(\s*['"])[\w.-]+/g);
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
      `  ${acceptingLine(stored)}`,
  ];
}

/** Whether it is one of the files that only list a service's parts. */
function isWiring(path: string, folder: string): boolean {
  return isWithin(path, folder) && /(\.module|\/entities)\.ts$/.test(path);
}

/** The texts of a folder's code, without its tests and migrations. */
function sourcesIn(files: Files, folder: string): string[] {
  return [...files]
    .filter(([path]) => isWithin(path, folder) && /(?<!\.spec|\/migrations\/.*)\.ts$/.test(path))
    .map(([, text]) => text);
}

function usersOf(files: Files, names: string[], folder: string): string[] {
  return [...files]
    .filter(([path]) => isCode(path) && !isWiring(path, folder) && path !== CONTRACTS_INDEX)
    .filter(([path, text]) => names.some((it) => text.includes(it) && uses(path, text, it)))
    .map(([path]) => path);
}

/** Takes the files that are `gone`, and `names`, out of the lists. Returns what still needs them. */
function unwire(files: Files, folder: string, gone: string[], names: string[]): string[] {
  return [...files].flatMap(([path, text]) => {
    if (path === CONTRACTS_INDEX) {
      files.set(path, withoutExports(path, text, gone));
      return [];
    }
    if (!isWiring(path, folder)) {
      const needed = importsOf(path, text).filter((it) => gone.includes(it));
      return needed.map((it) => `${path} imports ${it}`);
    }
    const imported = importedNames(
      path,
      text,
      (from, it) => gone.includes(from) || names.includes(it),
    );
    const rest = dropImports(path, unlist(path, text, imported), imported);
    files.set(path, rest);
    return imported.filter((it) => uses(path, rest, it)).map((it) => `${path} uses ${it}`);
  });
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
  const hasResolver = (folder: string): boolean =>
    sourcesIn(files, folder).some((text) => text.includes('@Resolver('));
  const rootFields = (text?: string): string[] =>
    text ? graphqlNames(text).filter((it) => it.includes('.')) : [];
  const isOwn = (field: string): boolean => !rootFields(schema).includes(field);
  return (
    hasResolver(`apps/${name}`) ||
    (hasResolver('libs') && rootFields(files.get(schemaPath(name))).some(isOwn))
  );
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
