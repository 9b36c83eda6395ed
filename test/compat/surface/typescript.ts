import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { filesUnder } from '../support/releases.js';

export const LIBRARY = 'libs/platform/src';

/** By name, such as `graphql/server`, the entry points in a library's source or declarations. */
export function entryPoints(folder: string) {
  const files = filesUnder(folder).filter((file) => /\/index(\.d)?\.ts$/.test(file));
  return new Map(files.map((file) => [dirname(file), join(folder, file)]));
}

/** With the strict options of the workspace in `root`. */
export function compile(root: string, files: string[], overrides: ts.CompilerOptions = {}) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  const ambient = filesUnder(join(root, LIBRARY)).filter((file) => file.endsWith('.d.ts'));
  return ts.createProgram([...files, ...ambient.map((file) => join(root, LIBRARY, file))], {
    ...options,
    pathsBasePath: root,
    typeRoots: [join(root, 'node_modules/@types')],
    ...overrides,
  });
}

export function errorsIn(program: ts.Program, files: string[]) {
  return files
    .map((file) => program.getSourceFile(file)!)
    .flatMap((it) => [
      ...program.getSyntacticDiagnostics(it),
      ...program.getSemanticDiagnostics(it),
    ])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, ts.createCompilerHost({})));
}

export function exportsOf(program: ts.Program, file: string) {
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
  return new Map(
    checker
      .getExportsOfModule(module)
      .map((it) => [it.name, it.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(it) : it]),
  );
}

/** By path, the declarations of the entry points and of all that they refer to. */
export function declarationsOf(root: string) {
  const library = join(root, LIBRARY);
  const entries = [...entryPoints(library).values()];
  const options = { noEmit: false, declaration: true, emitDeclarationOnly: true };
  const program = compile(root, entries, { ...options, removeComments: true, rootDir: root });
  const declarations = new Map<string, string>();
  const sources = new Set(entries);
  for (const source of sources) {
    program.emit(program.getSourceFile(source), (file, text) => {
      declarations.set(relative(library, file), text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('.'))
          sources.add(join(dirname(source), fileName.replace(/js$/, 'ts')));
      }
    });
  }
  return declarations;
}

/** The exports of `entries` that `files` do not import, or import and never use. */
export function unusedExports(program: ts.Program, entries: Map<string, string>, files: string[]) {
  const checker = program.getTypeChecker();
  const used = new Set<string>();
  const visit = (node: ts.Node) => {
    if (ts.isImportDeclaration(node)) return;
    const origin = ts.isIdentifier(node) && checker.getSymbolAtLocation(node)?.declarations?.[0];
    if (origin && ts.isImportSpecifier(origin)) {
      const from = origin.parent.parent.parent.moduleSpecifier as ts.StringLiteral;
      used.add(`${from.text} ${(origin.propertyName ?? origin.name).text}`);
    }
    ts.forEachChild(node, visit);
  };
  for (const file of files) visit(program.getSourceFile(file)!);
  return [...entries]
    .flatMap(([entry, file]) =>
      [...exportsOf(program, file).keys()].map((name) => `@app/platform/${entry} ${name}`),
    )
    .filter((name) => !used.has(name));
}
