// Small additions to files that people also edit. A parser finds the place; Prettier tidies up.
import { CommandError } from '../workspace/command-error.js';
import { type Node, nodesOf } from '../workspace/syntax.js';
import type { Changes } from './changes.js';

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
  const file = new SourceFile(changes, addition.path);
  const call = file.all('CallExpression').find((it) => file.textOf(it.callee) === callee);
  const options = call?.arguments?.[0];
  if (options?.type !== 'ObjectExpression') throw cannotAdd(addition, `${callee}({ ... })`);
  const property = options.properties?.find(({ key }) => key?.name === option);
  if (!property) return file.append(options, options.properties, `${option}: [${addition.name}]`);
  const list = property.value as Node;
  if (list.type !== 'ArrayExpression') throw cannotAdd(addition, `${option}: [...]`);
  file.append(list, list.elements, addition.name);
}

/** Imports a name and lists it last in `const <constant> = [...]`. */
export function addToConstant(changes: Changes, addition: Addition, constant: string): void {
  addImport(changes, addition);
  const file = new SourceFile(changes, addition.path);
  const list = file.all('VariableDeclarator').find(({ id }) => id?.name === constant)?.init;
  if (list?.type !== 'ArrayExpression') throw cannotAdd(addition, `${constant} = [...]`);
  file.append(list, list.elements, addition.name);
}

/** Adds `export { <names> } from '<from>'`, in the order of the paths. */
export function addExport(changes: Changes, path: string, names: string[], from: string): void {
  // An index with nothing to export yet holds only this.
  changes.set(path, changes.read(path).replace(/^export \{\};\s*$/m, ''));
  const file = new SourceFile(changes, path);
  const siblings = file.all('ExportNamedDeclaration', 'ExportAllDeclaration').filter(moduleOf);
  file.addStatement(siblings, from, `export { ${names.join(', ')} } from '${from}';`);
}

/** Each name that a file exports from another, types included, and that file. */
export function reexports(changes: Changes, path: string): Map<string, string> {
  return new Map(
    new SourceFile(changes, path)
      .all('ExportNamedDeclaration')
      .flatMap((it) =>
        (it.specifiers ?? []).map(({ exported }) => [exported?.name ?? '', moduleOf(it)]),
      ),
  );
}

function addImport(changes: Changes, { path, name, from }: Addition): void {
  const file = new SourceFile(changes, path);
  if (file.all('Identifier').some((node) => node.name === name)) {
    throw new CommandError(`${path} uses the name ${name} already. Choose another name.`);
  }
  const imports = file.all('ImportDeclaration');
  const same = imports.find((it) => moduleOf(it) === from);
  if (same?.importKind === 'value' && same.specifiers?.at(-1)?.type === 'ImportSpecifier') {
    file.append(same, same.specifiers, name);
  } else {
    file.addStatement(imports, from, `import { ${name} } from '${from}';`);
  }
}

/** A file as it will be. It takes one edit, which moves the nodes after it. */
class SourceFile {
  private readonly text: string;
  private readonly nodes: Node[];

  constructor(
    private readonly changes: Changes,
    private readonly path: string,
  ) {
    this.text = changes.read(path);
    this.nodes = nodesOf(path, this.text);
  }

  all(...types: string[]): Node[] {
    return this.nodes.filter(({ type }) => types.includes(type));
  }

  textOf(node?: Node): string | undefined {
    return node && this.text.slice(...node.range);
  }

  /** `items` are those that stand between the brackets of `list`. */
  append(list: Node, items: Node[] = [], item: string): void {
    const last = items.at(-1);
    this.insert(last?.range[1] ?? list.range[0] + 1, last ? `, ${item}` : item);
  }

  /** Among its siblings by module: Node's own, then packages, then files, each in alphabetical order. */
  addStatement(siblings: Node[], from: string, statement: string): void {
    const rank = (module: string): string => module.replace(/^node:/, ' ').replace(/^\./, '~');
    const previous = siblings.findLast((it) => rank(moduleOf(it)) <= rank(from));
    if (previous) this.insert(this.endOfLine(previous.range[1]), `\n${statement}`);
    else if (siblings[0]) this.insert(siblings[0].range[0], `${statement}\n`);
    else this.insert(0, `${statement}\n\n`);
  }

  private endOfLine(position: number): number {
    return position + this.text.slice(position).search(/\r?\n|$/);
  }

  private insert(at: number, added: string): void {
    this.changes.set(this.path, this.text.slice(0, at) + added + this.text.slice(at));
  }
}

function moduleOf({ source }: Node): string {
  return typeof source?.value === 'string' ? source.value : '';
}

function cannotAdd({ path, name }: Addition, expected: string): CommandError {
  return new CommandError(`Cannot add ${name} to ${path}: it has no "${expected}" written out.`);
}
