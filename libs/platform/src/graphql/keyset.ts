import type { EntityManager, EntityMetadata, ObjectLiteral, SelectQueryBuilder } from 'typeorm';
import { type Column, positionOf, sqlOf } from '../database/entity-sql.js';
import { dataSourceOf } from '../database/internals/data-source-of.js';

export type Direction = 'ASC' | 'DESC';

/** A row's values in the columns of an order. Text, because a Date would drop microseconds. */
export type Position = (string | null)[];

/** An order of an entity's rows, in which reading can go on from any row. */
export class Keyset {
  /** The columns that were asked for, and then those that settle their ties. */
  readonly columns: Column[];
  private readonly sql: string[];

  /** The queries call the table by the entity's name, as `find` does. */
  constructor(
    db: EntityManager,
    private readonly metadata: EntityMetadata,
    orderBy: Column[],
    private readonly direction: Direction,
  ) {
    const tieBreakers = areUnique(metadata, orderBy) ? [] : metadata.primaryColumns;
    this.columns = [...new Set([...orderBy, ...tieBreakers])];
    this.sql = this.columns.map((column) => sqlOf(db, metadata.name, column));
  }

  /** The first `size` rows of `query` after a position, the last one's own, and whether more follow. */
  async read<Row extends ObjectLiteral>(
    query: SelectQueryBuilder<Row>,
    size: number,
    after?: Position,
  ): Promise<{ rows: Row[]; end?: Position; hasMore: boolean }> {
    const rows: Row[] = [];
    const positions: string[] = [];
    query
      .addSelect(positionOf(this.sql), 'position')
      .orderBy(Object.fromEntries(this.sql.map((it) => [it, this.direction])))
      .setParameters(Object.fromEntries(after?.map((it, at) => [`cursor_${at}`, it]) ?? []));
    for (const range of after ? this.rangesAfter(after) : ['TRUE']) {
      const room = size - positions.length;
      const take = (limit: number): Promise<[Row[], string[]]> => this.take(query, range, limit);
      const [found, places] = await take(room + 1);
      // TypeORM merges a view's equal rows, and then it is not known which row is the one too many.
      const isMerged = places.length > room && found.length < places.length;
      rows.push(...(isMerged ? (await take(room))[0] : found.slice(0, room)));
      positions.push(...places);
      if (positions.length > size) break;
    }

    const end = positions.slice(0, size).at(-1);
    if (end !== undefined && end === positions[size]) {
      const names = this.columns.map((it) => it.propertyPath).join(', ');
      throw new Error(
        `Two rows of ${this.metadata.name} have the same ${names}, and no primary key tells ` +
          'them apart. Add a unique column to orderBy.',
      );
    }
    const hasMore = positions.length > size;
    return { rows, end: end === undefined ? end : (JSON.parse(end) as Position), hasMore };
  }

  /** The first rows of a range, and their positions as JSON. */
  private async take<Row extends ObjectLiteral>(
    query: SelectQueryBuilder<Row>,
    range: string,
    limit: number,
  ): Promise<[Row[], string[]]> {
    // Put back afterwards, because a clone would forget the relations that load by a query.
    const wheres = [...query.expressionMap.wheres];
    query.andWhere(range);
    const joinsLists = query.expressionMap.joinAttributes.some((it) => it.isMany);
    if (joinsLists) query.andWhere(this.amongFirst(query, limit));
    else query.limit(limit);

    const { entities, raw } = await query.getRawAndEntities<{ position: string }>();
    query.expressionMap.wheres = wheres;
    const positions = raw.map((it) => it.position);
    return [entities, joinsLists ? [...new Set(positions)] : positions];
  }

  /** A joined list repeats its row, so a LIMIT on the whole would count wrongly and cut the list. */
  private amongFirst(query: SelectQueryBuilder<ObjectLiteral>, limit: number): string {
    const { name, primaryColumns } = this.metadata;
    const keys = primaryColumns.map((it) => sqlOf(dataSourceOf(query).manager, name, it));
    const first = query
      .clone()
      .select(keys.map((it) => `(${it})`))
      .distinctOn(this.sql)
      .limit(limit);
    return `(${keys.join(', ')}) IN (${first.getQuery()})`;
  }

  /**
   * Conditions for the rows after a position, in their order. An index finds the start of each,
   * which it could not do for the same conditions joined by OR. Null sorts above every value.
   */
  private rangesAfter(position: Position): string[] {
    const isUp = this.direction === 'ASC';
    const beyond = isUp ? '>' : '<';
    const values = position.map((_, at) => `:cursor_${at}`);
    if (!position.includes(null) && !(isUp && this.columns.some(mayBeNull))) {
      return [`(${this.sql.join(', ')}) ${beyond} (${values.join(', ')})`];
    }

    const same = this.sql.map((sql, at) =>
      position[at] === null ? `${sql} IS NULL` : `${sql} = ${values[at]}`,
    );
    const rangesOf = (column: Column, at: number): string[] => {
      const sql = this.sql[at];
      if (position[at] === null) return isUp ? [] : [`${sql} IS NOT NULL`];
      const nulls = isUp && mayBeNull(column) ? [`${sql} IS NULL`] : [];
      return [`${sql} ${beyond} ${values[at]}`, ...nulls];
    };
    return this.columns
      .map((it, at) => rangesOf(it, at).map((last) => [...same.slice(0, at), last].join(' AND ')))
      .toReversed()
      .flat();
  }
}

function mayBeNull({ isNullable, isVirtualProperty, entityMetadata }: Column): boolean {
  return isNullable || isVirtualProperty || entityMetadata.tableType === 'view';
}

function areUnique({ uniques, indices }: EntityMetadata, columns: Column[]): boolean {
  return [...uniques, ...indices.filter((it) => it.isUnique && !it.where)].some(
    (key) =>
      key.columns.length > 0 && key.columns.every((it) => columns.includes(it) && !mayBeNull(it)),
  );
}
