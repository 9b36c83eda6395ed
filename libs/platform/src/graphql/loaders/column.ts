import type { Type } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { type Column, sqlOf, tableOf } from '../../database/entity-sql.js';
import { dataSourceOf } from '../../database/internals/data-source-of.js';
import type { LoaderKey } from './loader.js';

type Property<Row> = keyof Row & string;
/** A property, or one inside an embedded entity, such as `address.city`. */
export type PropertyPath<Row> = Property<Row> | `${Property<Row>}.${string}`;

// Each as Postgres reads it.
const UUID = /^[\da-f]{4}(-?[\da-f]{4}){7}$/i;
const INTEGER = /^[ \t-\r]*([+-]?)0{0,99}(\d{1,19})[ \t-\r]*$/;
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
  const column = dataSourceOf(db).getMetadata(entity).findColumnWithPropertyPath(path);
  if (column) return column;
  throw new Error(
    `${entity.name}.${path} is not a column, nor a relation with one join column in this table. ` +
      'Load from the side that has the column, or use defineLoader.',
  );
}

/** A query for no rows, whose one column has the type of `column`. */
export function emptySelect(db: EntityManager, column: Column): string {
  const table = tableOf(db, column.entityMetadata);
  return `SELECT ${sqlOf(db, 'nothing', column)} FROM ${table} "nothing" LIMIT 0`;
}

/** Must come before a column's keys are read, unless the column is known to declare its type. */
export async function learnTypeOf(db: EntityManager, column: Column): Promise<void> {
  if (!typeOf(db, column)) await learnType(db, column);
}

/** A caller's key as the column stores it, which is after the column's transformer. */
export function storedKey(db: EntityManager, column: Column, key: LoaderKey): string | undefined {
  // A relation that is not set has no key, which is not the same as the key "null".
  if ((key ?? null) === null) return undefined;
  const owner = column.transformer ? column : (column.referencedColumn ?? column);
  const stored =
    owner.transformer &&
    (dataSourceOf(db).driver.preparePersistentValue(key, owner) as LoaderKey | undefined);
  return canonicalKey(db, column, stored ?? key);
}

/** Whether texts that differ may be equal, by rules of the locale that only Postgres knows. */
export function comparesLoosely(db: EntityManager, column: Column): boolean {
  return typeOf(db, column) === 'citext' || column.collation !== undefined;
}

/**
 * One spelling for all keys that are equal in any locale, or undefined if the column cannot hold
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
    case 'uuid': {
      const bare = text.replace(/^\{(.*)\}$/, '$1');
      return UUID.test(bare) ? withHyphens(bare.toLowerCase()) : undefined;
    }
    case 'citext':
    case 'text':
    case 'character varying':
      return storable;
    case 'character':
      return storable?.slice(0, text.split('').findLastIndex((unit) => unit !== ' ') + 1);
    case 'enum':
      return column.enum?.map(String).includes(text) ? text : undefined;
  }

  const bits = INTEGER_BITS[type];
  if (bits === undefined) {
    throw new Error(
      `${column.propertyPath} is ${type}; a key is a uuid, an integer, an enum or text`,
    );
  }
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const integer = BigInt(`${sign}${digits}`);
  return BigInt.asIntN(bits, integer) === integer ? String(integer) : undefined;
}

function withHyphens(uuid: string): string {
  return uuid.replaceAll('-', '').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function typeOf(db: EntityManager, column: Column): string {
  return learnedTypes.get(column) ?? dataSourceOf(db).driver.normalizeType(column);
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
