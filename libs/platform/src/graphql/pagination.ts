import type { Type } from '@nestjs/common';
import { ArgsType, Directive, Field, Int, ObjectType } from '@nestjs/graphql';
import {
  type EntityManager,
  type FindOptionsWhere,
  type ObjectLiteral,
  QueryFailedError,
} from 'typeorm';
import { z } from 'zod';
import { ApiError } from './api-error.js';
import type { Property } from './loaders/column.js';
import { parseInput } from './validate.js';

const DEFAULT_PAGE = 20;
const MAX_PAGE = 100;
const pageSize = z.int().min(0).max(MAX_PAGE);

/** The arguments `first` and `after` of a list. Take them with `@Args() page: PageArgs`. */
@ArgsType()
export class PageArgs {
  /** How many items the page holds. */
  @Field(() => Int, {
    nullable: true,
    defaultValue: DEFAULT_PAGE,
    description: `How many items the page holds. At most ${MAX_PAGE}.`,
  })
  first?: number | null;

  /** The `endCursor` of the page before. */
  @Field(() => String, { nullable: true, description: 'The `endCursor` of the page before.' })
  after?: string | null;
}

@ObjectType({ description: 'Where a page ends, and whether another follows.' })
@Directive('@shareable')
class PageInfo {
  @Field(() => Boolean, { description: 'Whether more items follow this page.' })
  hasNextPage!: boolean;

  @Field(() => String, {
    nullable: true,
    description: 'Pass it as `after` to get the next page. Null if this page is empty.',
  })
  endCursor!: string | null;
}

/** One page of a list, as `paginate` gives it and a `Connection` shows it. */
export interface Page<Node> {
  /** The items of this page. */
  nodes: Node[];
  /** Where it ends, and whether another follows. */
  pageInfo: PageInfo;
}

/** The base of a page's type: `@ObjectType() class BookConnection extends Connection(Book) {}`. */
export function Connection<Node>(node: Type<Node>): Type<Page<Node>> {
  @ObjectType({ isAbstract: true })
  class AbstractConnection {
    @Field(() => [node], { description: 'The items of this page.' })
    nodes!: Node[];

    @Field(() => PageInfo, { description: 'How to get the next page.' })
    pageInfo!: PageInfo;
  }
  return AbstractConnection;
}

interface Listing<Row> {
  /** Which rows are in the list. By default all. */
  where?: FindOptionsWhere<Row>;
  /** Columns that are never null, never change and are unique together. Index them in this order. */
  orderBy: Property<Row>[];
  /** For all of the columns. By default `ASC`. */
  direction?: 'ASC' | 'DESC';
}

/**
 * Reads the rows after the cursor's row, so inserts neither repeat nor hide one as offsets do.
 *
 * @example
 * return paginate(context.db, Book, page, { orderBy: ['createdAt', 'id'], direction: 'DESC' });
 */
export async function paginate<Row extends ObjectLiteral>(
  db: EntityManager,
  entity: Type<Row>,
  { first, after }: PageArgs,
  { where = {}, orderBy, direction = 'ASC' }: Listing<Row>,
): Promise<Page<Row>> {
  const size = parseInput(pageSize, first ?? DEFAULT_PAGE, 'first');
  const columns = orderBy.map((property) => `row.${property}`);
  const query = db
    .createQueryBuilder(entity, 'row')
    // Postgres writes the cursor, because a Date would drop a timestamp's microseconds.
    .addSelect(
      `json_build_array(${columns.map((column) => `CAST(${column} AS text)`).join(', ')})`,
      'cursor',
    )
    .where(where)
    .orderBy(Object.fromEntries(columns.map((column) => [column, direction])))
    .limit(size + 1);
  if (after) {
    query.andWhere(`(${columns.join(', ')}) ${direction === 'ASC' ? '>' : '<'} (:...cursor)`, {
      cursor: decodeCursor(after, columns.length),
    });
  }

  const { entities, raw } = await query
    .getRawAndEntities<{ cursor: string[] }>()
    .catch((error: unknown) => {
      throw after && isDataException(error) ? badCursor() : error;
    });
  const nodes = entities.slice(0, size);
  const cursor = raw[nodes.length - 1]?.cursor;
  const endCursor = cursor ? Buffer.from(JSON.stringify(cursor)).toString('base64url') : null;
  return { nodes, pageInfo: { hasNextPage: entities.length > size, endCursor } };
}

function decodeCursor(cursor: string, length: number): string[] {
  try {
    const values: unknown = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    return z.array(z.string()).length(length).parse(values);
  } catch {
    throw badCursor();
  }
}

/** SQLSTATE class 22: Postgres could not read a value as the column's type. */
function isDataException(error: unknown): boolean {
  return (
    error instanceof QueryFailedError && 'code' in error && String(error.code).startsWith('22')
  );
}

function badCursor(): ApiError {
  return new ApiError('BAD_USER_INPUT', 'after: not a cursor of this list', { field: 'after' });
}
