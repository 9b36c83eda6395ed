import type { EntityManager, QueryRunner } from 'typeorm';
import { connectionOf } from './internals/connection.js';
import type { Statement } from './statement-pool.js';
import { STOCK_TYPES } from './internals/stock-types.js';

/** The rows of one of the library's statements in a TypeORM transaction, whatever the app's parsers. */
export async function libraryQuery<Row extends object>(
  tx: EntityManager,
  statement: string | Statement,
  values: unknown[] = [],
): Promise<Row[]> {
  const client = await connectionOf(tx.queryRunner as QueryRunner);
  const query = typeof statement === 'string' ? { text: statement } : statement;
  return (await client.query<Row>({ ...query, values, types: STOCK_TYPES })).rows;
}
