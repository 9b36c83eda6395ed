// What can be checked with no server: the records themselves, and the types of a user's program.
import { join, resolve } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { CHECKSUMS, checksumsOf, filesUnder, readText, releases } from './support/releases.js';
import { PROGRAM } from './support/system.js';

test('both releases are on record', () => {
  expect(releases().map(({ name }) => name)).toEqual(
    expect.arrayContaining(['aa59faf', 'b77b114']),
  );
});

test.each(releases())('the record of $name is unchanged', ({ folder }) => {
  expect(checksumsOf(folder)).toBe(readText(folder, CHECKSUMS));
});

test("the ledger passes a strict type check, and the handlers' decorators fit the right methods", () => {
  const files = [
    ...filesUnder(PROGRAM).map((it) => join(PROGRAM, it)),
    'test/compat/handler-types.ts',
  ];
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve('.'));
  const program = ts.createProgram(files, options);
  const errors = files
    .map((file) => program.getSourceFile(file))
    .flatMap((it) => [
      ...program.getSyntacticDiagnostics(it),
      ...program.getSemanticDiagnostics(it),
    ])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, ts.createCompilerHost({})));
  expect(errors).toEqual([]);
});
