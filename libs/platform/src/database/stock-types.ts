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
  return parser === stockParser(oid) ? undefined : parser;
}
