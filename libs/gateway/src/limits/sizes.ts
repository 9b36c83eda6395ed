import { Lexer, Source, TokenKind } from 'graphql';
import { z } from 'zod';
import { enforce, limitExceeded, LIMITS } from './limits.js';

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

export function checkNesting(value: unknown, nesting = 0): void {
  if (typeof value !== 'object' || value === null) return;
  enforce('nesting', nesting);
  for (const item of Object.values(value)) checkNesting(item, nesting + 1);
}

/** A list that is too long is named by its path among the variables, such as `input.stops`. */
export function checkLists(value: object, path: PropertyKey[] = []): void {
  const entries: [PropertyKey, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(value);
  if (entries.length > LIMITS.list) {
    throw limitExceeded('list', `"${z.core.toDotPath(path) || 'variables'}"`);
  }
  for (const [key, item] of entries) {
    if (typeof item === 'object' && item !== null) checkLists(item, [...path, key]);
  }
}
