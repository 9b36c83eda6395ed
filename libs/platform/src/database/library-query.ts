import type pg from 'pg';
import type { EntityManager } from 'typeorm';
import { STOCK_TYPES } from './stock-types.js';

/** The rows of one of the library's statements in a TypeORM transaction, whatever the app's parsers. */
export async function libraryQuery<Row extends object>(
  tx: EntityManager,
  text: string,
  values: unknown[] = [],
): Promise<Row[]> {
  const client = (await tx.queryRunner?.connect()) as pg.Client;
  return (await client.query<Row>({ text, values, types: STOCK_TYPES })).rows;
}
