import type { Type } from '@nestjs/common';
import type { EntityManager, EntityMetadata } from 'typeorm';
import type { LoaderKey } from './loader.js';

export type Column = EntityMetadata['columns'][number];
export type Property<Row> = keyof Row & string;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const INTEGER_BITS: Record<string, number | undefined> = { smallint: 16, integer: 32, bigint: 64 };

export function columnOf<Row>(db: EntityManager, entity: Type<Row>, name: Property<Row>): Column {
  const column = db.dataSource.getMetadata(entity).findColumnWithPropertyPath(name);
  if (!column) throw new Error(`${entity.name}.${name} is not a column`);
  return column;
}

export function sqlTypeOf(db: EntityManager, column: Column): string {
  return db.dataSource.driver.normalizeType(column);
}

/**
 * A key as Postgres would print it, or undefined if the column cannot hold it. Such a key matches
 * no row, and sending it would fail the statement for all the other keys.
 */
export function canonicalKey(
  db: EntityManager,
  column: Column,
  key: LoaderKey,
): string | undefined {
  const text = String(key);
  const type = sqlTypeOf(db, column);
  if (type === 'uuid') return UUID.test(text) ? text.toLowerCase() : undefined;
  if (type === 'text' || type === 'character varying')
    return text.includes('\0') ? undefined : text;

  const bits = INTEGER_BITS[type];
  if (bits === undefined) {
    throw new Error(`${column.propertyPath} is ${type}; a key is a uuid, an integer or text`);
  }
  if (!/^-?\d{1,19}$/.test(text)) return undefined;
  const integer = BigInt(text);
  return BigInt.asIntN(bits, integer) === integer ? String(integer) : undefined;
}
