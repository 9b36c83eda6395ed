import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { loadEnvFile } from './env-file.js';

const directory = mkdtempSync(join(tmpdir(), 'waybill-test-'));
afterAll(() => rmSync(directory, { recursive: true }));

async function load(content: string | Buffer, env: NodeJS.ProcessEnv = {}) {
  writeFileSync(join(directory, '.env'), content);
  await loadEnvFile(join(directory, '.env'), env);
  return env;
}

it.each([
  ['plain lines', 'A=1\nB=two words\n'],
  ['a byte order mark', '\uFEFFA=1\nB=two words\n'],
  ['Windows line ends', 'A=1\r\nB=two words\r\n'],
  ['quotes', `A="1"\nB='two words'`],
  ['export', 'export A=1\nexport B="two words"\n'],
  ['comments and spaces', '# C=3\n\n  A = 1 # one\n  \n  # D=4\nB=two words  \n# E=5'],
])('reads %s', async (_, content) => {
  expect(await load(content)).toEqual({ A: '1', B: 'two words' });
});

// Each value is what `docker compose config` printed for the line.
it.each([
  ['abc#def', 'abc#def'],
  ['#abc', '#abc'],
  ['abc #def', 'abc'],
  ['{"a":"b#c"}', '{"a":"b#c"}'],
  [`a"b'c`, `a"b'c`],
  [String.raw`'a$b #c "d" \n'`, String.raw`a$b #c "d" \n`],
  [String.raw`'it\'s'`, "it's"],
  ["'two\nlines' # a comment", 'two\nlines'],
  [String.raw`"a$$b \$c \n \" \\ \q #"`, 'a$b $c \n " \\ \\q #'],
  ['a$$b $-5$', 'a$b $-5$'],
  ['${FIRST}-$FIRST', 'one-one'],
  ['${UNSET:-x}${UNSET-y}', 'xy'],
  ['', ''],
])('reads A=%s as Compose does', async (written, value) => {
  expect((await load(`FIRST=one\nA=${written}\n`)).A).toBe(value);
});

it.each([
  'A=pa$sword',
  'A="pa$sword"',
  'A=${sword',
  'A="sword',
  'A="a"sword',
  'A= # sword',
  'a sword',
])('refuses %s, naming the line and not the value', async (line) => {
  const { message } = await load(`FIRST=one\n\n${line}\n`).catch((error) => error);
  expect(message).toMatch(/\.env, line 3: .* single quotes/);
  expect(message).not.toContain('sword');
});

it('lets the shell win', async () => {
  expect(await load('A=file\nB=file', { A: 'shell' })).toEqual({ A: 'shell', B: 'file' });
});

it('refuses a file that is not UTF-8', async () => {
  await expect(load(Buffer.from('\uFEFFA=1\n', 'utf16le'))).rejects.toThrow(/UTF-8/);
});
