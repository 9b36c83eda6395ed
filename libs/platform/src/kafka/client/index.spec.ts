import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

test("the client's published types need nothing of kafkajs", () => {
  const files = new Set([new URL('index.ts', import.meta.url).href]);
  const packages = new Set<string>();
  for (const file of files) {
    const source = readFileSync(fileURLToPath(file), 'utf8');
    const { outputText } = ts.transpileDeclaration(source, {});
    for (const { fileName: name } of ts.preProcessFile(outputText).importedFiles) {
      if (name.startsWith('.')) files.add(new URL(name.replace(/js$/, 'ts'), file).href);
      else packages.add(name);
    }
  }

  expect(files).toContain(new URL('cluster-state.ts', import.meta.url).href);
  expect([...packages].filter((name) => name.startsWith('kafkajs'))).toEqual([]);
});
