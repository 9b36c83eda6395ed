// Prettier's parser, which a generator loads in any case. TypeScript's own takes as long again.
import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/typescript';
import { CommandError } from './command-error.js';

/** As much of an ESTree node as the generators read. Which fields it has depends on its `type`. */
export interface Node {
  type: string;
  range: [start: number, end: number];
  name?: string;
  /** A node in a property, and text in a literal. */
  value?: Node | string;
  importKind?: string;
  id?: Node;
  init?: Node;
  key?: Node;
  callee?: Node;
  source?: Node;
  exported?: Node;
  local?: Node;
  imported?: Node;
  /** A list in a program, and a node elsewhere. */
  body?: Node[] | Node;
  arguments?: Node[];
  elements?: Node[];
  properties?: Node[];
  specifiers?: Node[];
}

/** Every node of a file, each before those within it. */
export function nodesOf(path: string, text: string): Node[] {
  try {
    return within(parsers.typescript.parse(text, { filepath: path } as ParserOptions));
  } catch (error) {
    throw new CommandError(`${path} is not valid TypeScript: ${(error as Error).message}`);
  }
}

function within(value: unknown): Node[] {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.values(value).flatMap(within);
  return 'type' in value && 'range' in value ? [value as Node, ...inner] : inner;
}
