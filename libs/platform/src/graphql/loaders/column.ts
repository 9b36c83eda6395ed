import type { Type } from '@nestjs/common';
import type { EntityManager, EntityMetadata } from 'typeorm';
import type { LoaderKey } from './loader.js';

export type Column = EntityMetadata['columns'][number];
export type Property<Row> = keyof Row & string;
/** A property, or one inside an embedded entity, such as `address.city`. */
export type PropertyPath<Row> = Property<Row> | `${Property<Row>}.${string}`;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const INTEGER_BITS: Record<string, number | undefined> = { smallint: 16, integer: 32, bigint: 64 };

/** A `@ViewColumn()` declares no type, so Postgres is asked for it once. */
const learnedTypes = new WeakMap<Column, string>();
const lookUps = new WeakMap<Column, Promise<void>>();

/** For a relation, its join column. */
export function columnOf<Row>(
  db: EntityManager,
  entity: Type<Row>,
  path: PropertyPath<Row>,
): Column {
  const column = db.dataSource.getMetadata(entity).findColumnWithPropertyPath(path);
  if (column) return column;
  throw new Error(
    `${entity.name}.${path} is not a column, nor a relation with one join column in this table. ` +
      'Load from the side that has the column, or use defineLoader.',
  );
}

/** A query for no rows, whose one column has the type of `column`. */
export function emptySelect(db: EntityManager, column: Column): string {
  const escape = (name: string): string => db.dataSource.driver.escape(name);
  const table = column.entityMetadata.tablePath.split('.').map(escape).join('.');
  return `SELECT ${escape(column.databaseName)} FROM ${table} LIMIT 0`;
}

/** A caller's key as the column stores it, which is after the column's transformer. */
export async function storedKey(
  db: EntityManager,
  column: Column,
  key: LoaderKey,
): Promise<string | undefined> {
  if (!typeOf(db, column)) await learnType(db, column);
  const owner = column.transformer ? column : (column.referencedColumn ?? column);
  const stored =
    owner.transformer &&
    (db.dataSource.driver.preparePersistentValue(key, owner) as LoaderKey | undefined);
  return canonicalKey(db, column, stored ?? key);
}

/**
 * One spelling for all keys that Postgres takes as equal, or undefined if the column cannot hold
 * the key. Such a key matches no row, and sending it would fail the statement for all the others.
 */
export function canonicalKey(
  db: EntityManager,
  column: Column,
  key: LoaderKey,
): string | undefined {
  const text = String(key);
  const type = typeOf(db, column);
  const storable = text.includes('\0') ? undefined : text;
  switch (type) {
    case 'uuid':
      return UUID.test(text) ? text.toLowerCase() : undefined;
    case 'text':
    case 'character varying':
      return storable;
    case 'character':
      return storable?.slice(0, text.split('').findLastIndex((unit) => unit !== ' ') + 1);
    case 'citext':
      return storable?.toLowerCase();
    case 'enum':
      return column.enum?.map(String).includes(text) ? text : undefined;
  }

  const bits = INTEGER_BITS[type];
  if (bits === undefined) {
    throw new Error(
      `${column.propertyPath} is ${type}; a key is a uuid, an integer, an enum or text`,
    );
  }
  if (!/^-?\d{1,19}$/.test(text)) return undefined;
  const integer = BigInt(text);
  return BigInt.asIntN(bits, integer) === integer ? String(integer) : undefined;
}

function typeOf(db: EntityManager, column: Column): string {
  return learnedTypes.get(column) ?? db.dataSource.driver.normalizeType(column);
}

function learnType(db: EntityManager, column: Column): Promise<void> {
  const lookUp =
    lookUps.get(column) ??
    db
      .query<[{ type: string }]>(`SELECT pg_typeof((${emptySelect(db, column)}))::text AS type`)
      .then(([{ type }]) => void learnedTypes.set(column, type))
      .finally(() => lookUps.delete(column));
  lookUps.set(column, lookUp);
  return lookUp;
}
