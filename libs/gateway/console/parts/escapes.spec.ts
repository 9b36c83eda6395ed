import { expect, test } from 'vitest';
import { hexDump, reveal } from './escapes.js';

test.each([
  ['plain ü 🚚 text\n  indented', 'plain ü 🚚 text\n  indented'],
  ['\uFEFF{}\0', String.raw`[\ufeff]{}[\0]`],
  [' a b  ', String.raw`[\x20]a b[\x20\x20]`],
  ['a \r\nb\n', 'a[\\x20\\r]\nb[\\n]'],
  ['a\u00a0b\u200bc\u202ed\u{e0041}', String.raw`a[\u00a0]b[\u200b]c[\u202e]d[\u{e0041}]`],
  ['a\\0', 'a\\0'],
])('what cannot be seen in %j is marked', (text, shown) => {
  const pieces = reveal(text).map((piece, index) => (index % 2 ? `[${piece}]` : piece));
  expect(pieces.join('')).toBe(shown);
});

test('a hex dump has offsets, and dots for what is not ASCII', () => {
  expect(
    hexDump(Uint8Array.of(0, 255, ...new TextEncoder().encode('abcdefg'))).split('\n'),
  ).toEqual(['0000 00 ff 61 62 63 64 65 66 ..abcdef', '0008 67                      g']);
});
