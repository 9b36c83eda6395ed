import pg from 'pg';
import textParsers from 'pg-types/lib/textParsers.js';

type Parser = (text: string) => unknown;

const parsers = new Map<number, Parser>();
textParsers.init((oid, parse) => parsers.set(oid, parse));

export function stockParser(oid: number): Parser {
  return parsers.get(oid) ?? String;
}

/** The parsers that pg starts with. An app's `pg.types.setTypeParser` changes all other queries. */
export const STOCK_TYPES = { getTypeParser: stockParser } as pg.CustomTypesConfig;

/** The parser that the app has set for a type, if it has. */
export function appParser(oid: number): Parser | undefined {
  const parser = pg.types.getTypeParser(oid) as Parser;
  const stock = stockParser(oid);
  // pg may have a copy of pg-types of its own, whose parsers are equal and not the same.
  return parser === stock || isCopy(parser, stock) ? undefined : parser;
}

const copies = new WeakMap<Parser, boolean>();

function isCopy(parser: Parser, stock: Parser): boolean {
  if (!copies.has(parser)) copies.set(parser, String(parser) === String(stock));
  return copies.get(parser) as boolean;
}
