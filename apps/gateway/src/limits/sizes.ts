import { Lexer, Source, TokenKind } from 'graphql';
import { enforce } from './limits.js';

const OPENING = new Set([TokenKind.BRACE_L, TokenKind.BRACKET_L]);
const CLOSING = new Set([TokenKind.BRACE_R, TokenKind.BRACKET_R]);

/** Comes before parsing, because the parser recurses and deep nesting would overflow its stack. */
export function checkText(query: string): void {
  const lexer = new Lexer(new Source(query));
  let tokens = 0;
  let nesting = 0;
  for (let token = lexer.advance(); token.kind !== TokenKind.EOF; token = lexer.advance()) {
    enforce('tokens', ++tokens);
    if (OPENING.has(token.kind)) enforce('nesting', ++nesting);
    if (CLOSING.has(token.kind)) nesting--;
  }
}

export function checkVariables(value: unknown, name = 'variables', nesting = 0): void {
  if (typeof value !== 'object' || value === null) return;
  enforce('nesting', nesting);
  enforce('list', Object.keys(value).length, `"${name}"`);
  for (const [key, item] of Object.entries(value)) checkVariables(item, key, nesting + 1);
}
