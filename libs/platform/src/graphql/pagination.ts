import type { Type } from '@nestjs/common';
import { ArgsType, Directive, Field, Int, ObjectType } from '@nestjs/graphql';
import {
  type EntityManager,
  type FindOptionsWhere,
  type ObjectLiteral,
  QueryFailedError,
} from 'typeorm';
import { z } from 'zod';
import { dataSourceOf } from '../database/internals/data-source-of.js';
import { ApiError } from './api-error.js';
import { type Direction, Keyset, type Position } from './keyset.js';
import { columnOf, type PropertyPath } from './loaders/column.js';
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
  /** Which rows are in the list, as for `find`. By default all. */
  where?: FindOptionsWhere<Row> | FindOptionsWhere<Row>[];
  /** Columns that never change. The primary key settles ties. Index them all in this order. */
  orderBy: PropertyPath<Row>[];
  /** For all of the columns. By default `ASC`. */
  direction?: Direction;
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
  const metadata = dataSourceOf(db).getMetadata(entity);
  const columns = orderBy.map((path) => columnOf(db, entity, path));
  const keyset = new Keyset(db, metadata, columns, direction);
  const { rows, end, hasMore } = await keyset
    .read(
      db.createQueryBuilder(entity, metadata.name).setFindOptions({ where }),
      size,
      after ? decodeCursor(after, keyset.columns.length) : undefined,
    )
    .catch((error: unknown) => {
      throw after && isDataException(error) ? badCursor() : error;
    });
  const endCursor = end ? Buffer.from(JSON.stringify(end)).toString('base64url') : null;
  return { nodes: rows, pageInfo: { hasNextPage: hasMore, endCursor } };
}

function decodeCursor(cursor: string, length: number): Position {
  try {
    const values: unknown = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    return z.array(z.string().nullable()).length(length).parse(values);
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
