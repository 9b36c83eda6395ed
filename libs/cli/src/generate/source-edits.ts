// Small additions to files that people also edit. TypeScript finds the place; Prettier tidies up.
import { createRequire } from 'node:module';
import type TypeScript from 'typescript';
import { CommandError } from '../workspace/command-error.js';
import type { Changes } from './changes.js';

// An import would first scan its 9 MB for the names that it exports, which takes seconds.
const ts = createRequire(import.meta.url)('typescript') as typeof TypeScript;

export interface Addition {
  path: string;
  name: string;
  /** The module that exports `name`. */
  from: string;
}

/** Imports a name and lists it in an option of a call, such as `controllers` of `Module`. */
export function addToOption(
  changes: Changes,
  addition: Addition,
  callee: string,
  option: string,
): void {
  addImport(changes, addition);
  const file = parse(changes, addition.path);
  const call = descendants(file)
    .filter(ts.isCallExpression)
    .find(({ expression }) => expression.getText() === callee);
  const options = call?.arguments[0];
  if (!options || !ts.isObjectLiteralExpression(options)) {
    throw cannotAdd(addition, `${callee}({ ... })`);
  }
  const property = options.properties.find(({ name }) => name?.getText() === option);
  if (!property) return append(changes, file, options.properties, `${option}: [${addition.name}]`);
  if (!ts.isPropertyAssignment(property) || !ts.isArrayLiteralExpression(property.initializer)) {
    throw cannotAdd(addition, `${option}: [...]`);
  }
  append(changes, file, property.initializer.elements, addition.name);
}

/** Imports a name and lists it last in `const <constant> = [...]`. */
export function addToConstant(changes: Changes, addition: Addition, constant: string): void {
  addImport(changes, addition);
  const file = parse(changes, addition.path);
  const list = descendants(file)
    .filter(ts.isVariableDeclaration)
    .find(({ name }) => name.getText() === constant)?.initializer;
  if (!list || !ts.isArrayLiteralExpression(list)) throw cannotAdd(addition, `${constant} = [...]`);
  append(changes, file, list.elements, addition.name);
}

/** Adds `export { <names> } from '<from>'`, in the order of the paths. */
export function addExport(changes: Changes, path: string, names: string[], from: string): void {
  // An index with nothing to export yet holds only this.
  changes.set(path, changes.read(path).replace(/^export \{\};\s*$/m, ''));
  const file = parse(changes, path);
  const statement = `export { ${names.join(', ')} } from '${from}';`;
  addStatement(changes, file, file.statements.filter(ts.isExportDeclaration), from, statement);
}

/** Each name that a file exports from another, types included, and that file. */
export function reexports(changes: Changes, path: string): Map<string, string> {
  const specifiers = descendants(parse(changes, path)).filter(ts.isExportSpecifier);
  return new Map(specifiers.map((it) => [it.name.text, moduleOf(it.parent.parent)]));
}

function addImport(changes: Changes, { path, name, from }: Addition): void {
  const file = parse(changes, path);
  if (descendants(file).some((node) => ts.isIdentifier(node) && node.text === name)) {
    throw new CommandError(`${path} uses the name ${name} already. Choose another name.`);
  }
  const imports = file.statements.filter(ts.isImportDeclaration);
  const clause = imports.find((it) => moduleOf(it) === from)?.importClause;
  if (clause?.namedBindings && ts.isNamedImports(clause.namedBindings) && !clause.phaseModifier) {
    append(changes, file, clause.namedBindings.elements, name);
  } else {
    addStatement(changes, file, imports, from, `import { ${name} } from '${from}';`);
  }
}

type ModuleStatement = TypeScript.ImportDeclaration | TypeScript.ExportDeclaration;

/** Among its siblings by module: Node's own, then packages, then files, each in alphabetical order. */
function addStatement(
  changes: Changes,
  file: TypeScript.SourceFile,
  siblings: ModuleStatement[],
  from: string,
  statement: string,
): void {
  const rank = (module: string): string => module.replace(/^node:/, ' ').replace(/^\./, '~');
  const previous = siblings.findLast((it) => rank(moduleOf(it)) <= rank(from));
  if (previous) insert(changes, file, file.getLineEndOfPosition(previous.end), `\n${statement}`);
  else if (siblings[0]) insert(changes, file, siblings[0].getStart(), `${statement}\n`);
  else insert(changes, file, 0, `${statement}\n\n`);
}

function append(
  changes: Changes,
  file: TypeScript.SourceFile,
  list: TypeScript.NodeArray<TypeScript.Node>,
  item: string,
): void {
  const last = list.at(-1);
  insert(changes, file, last?.end ?? list.pos, last ? `, ${item}` : item);
}

function insert(
  changes: Changes,
  { fileName, text }: TypeScript.SourceFile,
  at: number,
  added: string,
): void {
  changes.set(fileName, text.slice(0, at) + added + text.slice(at));
}

function parse(changes: Changes, path: string): TypeScript.SourceFile {
  return ts.createSourceFile(path, changes.read(path), ts.ScriptTarget.Latest, true);
}

function descendants(node: TypeScript.Node): TypeScript.Node[] {
  const found: TypeScript.Node[] = [];
  node.forEachChild((child) => void found.push(child, ...descendants(child)));
  return found;
}

function moduleOf({ moduleSpecifier }: ModuleStatement): string {
  return moduleSpecifier && ts.isStringLiteral(moduleSpecifier) ? moduleSpecifier.text : '';
}

function cannotAdd({ path, name }: Addition, expected: string): CommandError {
  return new CommandError(`Cannot add ${name} to ${path}: it has no "${expected}" written out.`);
}
