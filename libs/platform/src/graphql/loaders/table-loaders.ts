import type { Type } from '@nestjs/common';
import type { EntityManager, ObjectLiteral } from 'typeorm';
import { z } from 'zod';
import { parseInput } from '../validate.js';
import { canonicalKey, columnOf, type Property, sqlTypeOf } from './column.js';
import { batched, type Loader, type LoaderKey, type LoaderScope, managerOf } from './loader.js';

const MAX_LAST = 1000;
const lastSchema = z.int().min(0).max(MAX_LAST).default(1);

/** Loads the row whose `key` column matches, or null. */
export function rowLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: Property<Row>,
): Loader<Row | null> {
  const rows = listLoader(entity, key, { orderBy: key });
  return { load: async (scope, value) => (await rows.load(scope, value))[0] ?? null };
}

/** Loads all rows whose `key` column matches. For lists that are short by nature. */
export function listLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: Property<Row>,
  { orderBy }: { orderBy: Property<Row> },
): Loader<Row[]> {
  const load = batched(async (db, keys: string[]) => {
    const rows = await db
      .createQueryBuilder(entity, 'row')
      .where(`row.${key} = ANY(:keys)`, { keys })
      .orderBy(`row.${orderBy}`)
      .getMany();
    return groupRows(rows, (row) => String(row[key]));
  });
  return {
    async load(scope, value) {
      const canonical = keyOf(scope, entity, key, value);
      return canonical === undefined ? [] : ((await load(scope, canonical)) ?? []);
    },
  };
}

/**
 * Loads the `last` rows of each key (one by default), oldest first. One statement serves all keys
 * and sizes, and with an index on (key, orderBy) it reads no more rows than it returns.
 */
export function lastLoader<Row extends ObjectLiteral>(
  entity: Type<Row>,
  key: Property<Row>,
  { orderBy }: { orderBy: Property<Row> },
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

    const rows = await selectLast(db, entity, key, orderBy, sizes);
    const groups = groupRows(rows, (row) => String(row[key]));
    return new Map(wanted.map((each) => [each.request, groups.get(each.value)?.slice(-each.size)]));
  });
  return {
    async load(scope, value, args) {
      const size = parseInput(lastSchema, args?.last, 'last');
      const canonical = keyOf(scope, entity, key, value);
      if (canonical === undefined || size === 0) return [];
      return (await load(scope, `${size}:${canonical}`)) ?? [];
    },
  };
}

function selectLast<Row extends ObjectLiteral>(
  db: EntityManager,
  entity: Type<Row>,
  key: Property<Row>,
  orderBy: Property<Row>,
  sizes: Map<string, number>,
): Promise<Row[]> {
  const { driver } = db.dataSource;
  const metadata = db.dataSource.getMetadata(entity);
  const keyColumn = columnOf(db, entity, key);
  const table = metadata.tablePath.split('.').map((part) => driver.escape(part));
  const order = driver.escape(columnOf(db, entity, orderBy).databaseName);

  // The query builder has no lateral join, so the rows come from a subquery that it takes for the
  // entity's table.
  const builder = db
    .createQueryBuilder()
    .select('row')
    .from<Row>(
      `(SELECT latest.*
      FROM unnest(CAST(:keys AS ${sqlTypeOf(db, keyColumn)}[]), CAST(:sizes AS int[])) wanted(key, size),
      LATERAL (SELECT * FROM ${table.join('.')}
               WHERE ${driver.escape(keyColumn.databaseName)} = wanted.key
               ORDER BY ${order} DESC LIMIT wanted.size) latest)`,
      'row',
    );
  builder.expressionMap.findAliasByName('row').metadata = metadata;
  return builder
    .setParameters({ keys: [...sizes.keys()], sizes: [...sizes.values()] })
    .orderBy(`row.${orderBy}`)
    .getMany();
}

function keyOf<Row>(
  scope: LoaderScope,
  entity: Type<Row>,
  key: Property<Row>,
  value: LoaderKey,
): string | undefined {
  const db = managerOf(scope);
  return canonicalKey(db, columnOf(db, entity, key), value);
}

function groupRows<Row>(rows: Row[], groupOf: (row: Row) => string): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groups.get(groupOf(row));
    if (group) group.push(row);
    else groups.set(groupOf(row), [row]);
  }
  return groups;
}
