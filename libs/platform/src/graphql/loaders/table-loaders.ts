import type { Type } from '@nestjs/common';
import type { EntityManager, ObjectLiteral, SelectQueryBuilder } from 'typeorm';
import { z } from 'zod';
import { dataSourceOf } from '../../database/internals/data-source-of.js';
import { parseInput } from '../validate.js';
import { type Column, sqlOf } from '../../database/entity-sql.js';
import {
  canonicalKey,
  columnOf,
  comparesLoosely,
  emptySelect,
  learnTypeOf,
  type PropertyPath,
  storedKey,
} from './column.js';
import { batched, type Loader, type LoaderKey, type LoaderScope, managerOf } from './loader.js';

const MAX_LAST = 1000;
const lastSchema = z.int().min(0).max(MAX_LAST).default(1);

/**
 * Loads the row whose `key` column matches, or null.
 *
 * @example
 * const bookById = rowLoader(Book, 'id');
 * const book = await bookById.load(context, id);
 */
export function rowLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: PropertyPath<Row>,
): Loader<Row | null> {
  const rows = listLoader(entity, key, { orderBy: key });
  return { load: async (scope, value) => (await rows.load(scope, value))[0] ?? null };
}

/**
 * Loads all rows whose `key` column matches. For lists that are short by nature. The key may be a
 * `@ManyToOne`, which is then matched by the id that it refers to.
 *
 * @example
 * const remarksOfPost = listLoader(Remark, 'post', { orderBy: 'createdAt' });
 * const remarks = await remarksOfPost.load(context, post.id);
 */
export function listLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: PropertyPath<Row>,
  { orderBy }: { orderBy: PropertyPath<Row> },
): Loader<Row[]> {
  const load = batched((db, all: string[]) =>
    readGroups(db, columnOf(db, entity, key), all, (keys) =>
      db
        .createQueryBuilder(entity, 'row')
        .where(`${sqlOf(db, 'row', columnOf(db, entity, key))} = ANY(:keys)`, { keys })
        .orderBy(sqlOf(db, 'row', columnOf(db, entity, orderBy))),
    ),
  );
  return {
    async load(scope, value) {
      const canonical = await keyOf(scope, entity, key, value);
      return canonical === undefined ? [] : ((await load(scope, canonical)) ?? []);
    },
  };
}

/**
 * Loads the `last` rows of each key (one by default), oldest first. One statement serves all keys
 * and sizes, and with an index on (key, orderBy) it reads no more rows than it returns.
 *
 * @example
 * const lastReviews = lastLoader(Review, 'bookId', { orderBy: 'createdAt' });
 * const reviews = await lastReviews.load(context, book.id, { last: 5 });
 */
export function lastLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: PropertyPath<Row>,
  { orderBy }: { orderBy: PropertyPath<Row> },
): Loader<Row[], { last?: number | null }> {
  // A request is "<size>:<key>". A key that is asked for in two sizes is read once, in the larger.
  const load = batched(async (db, requests: string[]) => {
    const wanted = requests.map((request) => ({
      request,
      size: Number.parseInt(request),
      value: request.slice(request.indexOf(':') + 1),
    }));
    const sizes = new Map<string, number>();
    for (const { value, size } of wanted) sizes.set(value, Math.max(size, sizes.get(value) ?? 0));

    const groups = await readGroups(db, columnOf(db, entity, key), [...sizes.keys()], (keys) =>
      selectLast(db, entity, key, orderBy).setParameters({
        keys,
        sizes: keys.map((each) => sizes.get(each)),
      }),
    );
    return new Map(wanted.map((each) => [each.request, groups.get(each.value)?.slice(-each.size)]));
  });
  return {
    async load(scope, value, args) {
      const size = parseInput(lastSchema, args?.last, 'last');
      const canonical = await keyOf(scope, entity, key, value);
      if (canonical === undefined || size === 0) return [];
      return (await load(scope, `${size}:${canonical}`)) ?? [];
    },
  };
}

/** Takes the parameters `keys` and `sizes`. */
function selectLast<Row extends ObjectLiteral>(
  db: EntityManager,
  entity: Type<Row>,
  key: PropertyPath<Row>,
  orderBy: PropertyPath<Row>,
): SelectQueryBuilder<Row> {
  const metadata = dataSourceOf(db).getMetadata(entity);
  const [keyColumn, orderColumn] = [columnOf(db, entity, key), columnOf(db, entity, orderBy)];
  // The builder leaves out soft-deleted rows, and those of other child entities, before the limit.
  const newest = db
    .createQueryBuilder(entity, 'newest')
    .select('"newest".*')
    .where(`${sqlOf(db, 'newest', keyColumn)} = wanted.key`)
    .orderBy(sqlOf(db, 'newest', orderColumn), 'DESC');

  // The query builder has no lateral join, so the rows come from a subquery that it takes for the
  // entity's table.
  const builder = db
    .createQueryBuilder()
    .select('row')
    .from<Row>(
      `(SELECT latest.* FROM unnest(${typedKeys(db, keyColumn)}, CAST(:sizes AS int[])) wanted(key, size),
      LATERAL (${newest.getQuery()} LIMIT wanted.size) latest)`,
      'row',
    );
  builder.expressionMap.findAliasByName('row').metadata = metadata;
  return builder.orderBy(sqlOf(db, 'row', orderColumn));
}

/** COALESCE gives the parameter the column's own type, which for an enum has no fixed name. */
function typedKeys(db: EntityManager, column: Column): string {
  return `COALESCE(:keys, ARRAY(${emptySelect(db, column)}))`;
}

async function keyOf<Row>(
  scope: LoaderScope,
  entity: Type<Row>,
  key: PropertyPath<Row>,
  value: LoaderKey,
): Promise<string | undefined> {
  const db = managerOf(scope);
  const column = columnOf(db, entity, key);
  await learnTypeOf(db, column);
  return storedKey(db, column, value);
}

/**
 * The rows of each key, with their eager relations as `find` gives them. A row's key is read from
 * the statement, since the entity may lack it or hold it transformed.
 */
async function readGroups<Row extends ObjectLiteral>(
  db: EntityManager,
  column: Column,
  keys: string[],
  select: (keys: string[]) => SelectQueryBuilder<Row>,
): Promise<Map<string, Row[]>> {
  const sql = (it: Column): string => sqlOf(db, 'row', it);
  const query = select(keys).addSelect(
    comparesLoosely(db, column)
      ? `array_positions(${typedKeys(db, column)}, ${sql(column)})`
      : sql(column),
    'loaderKey',
  );
  const { eagerRelations, primaryColumns } = query.expressionMap.findAliasByName('row').metadata;
  const hasJoins = eagerRelations.length > 0;
  if (hasJoins) {
    query.setFindOptions({ loadEagerRelations: true });
    query.addSelect(`ROW(${primaryColumns.map(sql).join()})`, 'loaderRow');
  }
  const { entities, raw } = await query.getRawAndEntities<{
    /** The row's key, or the positions of the keys that it equals. */
    loaderKey: LoaderKey | number[];
    loaderRow?: string;
  }>();
  if (keys.length === 1) return new Map(keys.map((key) => [key, entities]));

  const groups = new Map<string, Row[]>(keys.map((key) => [key, []]));
  const sources = hasJoins ? [...new Map(raw.map((row) => [row.loaderRow, row])).values()] : raw;
  if (sources.length !== entities.length) {
    // TypeORM has merged rows, as it does a view's equal ones, so positions no longer tell the key.
    for (const key of keys)
      groups.set(key, (await readGroups(db, column, [key], select)).get(key) ?? []);
    return groups;
  }
  for (const [index, { loaderKey }] of sources.entries()) {
    const matches = Array.isArray(loaderKey)
      ? loaderKey.map((position) => keys[position - 1])
      : [canonicalKey(db, column, loaderKey)];
    for (const key of matches) if (key !== undefined) groups.get(key)?.push(entities[index] as Row);
  }
  return groups;
}
