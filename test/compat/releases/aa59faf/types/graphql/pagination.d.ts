import type { Type } from '@nestjs/common';
import { type EntityManager, type FindOptionsWhere, type ObjectLiteral } from 'typeorm';
import type { Property } from './loaders/column.js';
export declare class PageArgs {
    first?: number | null;
    after?: string | null;
}
declare class PageInfo {
    hasNextPage: boolean;
    endCursor: string | null;
}
export interface Page<Node> {
    nodes: Node[];
    pageInfo: PageInfo;
}
export declare function Connection<Node>(node: Type<Node>): Type<Page<Node>>;
interface Listing<Row> {
    where?: FindOptionsWhere<Row>;
    orderBy: Property<Row>[];
    direction?: 'ASC' | 'DESC';
}
export declare function paginate<Row extends ObjectLiteral>(db: EntityManager, entity: Type<Row>, { first, after }: PageArgs, { where, orderBy, direction }: Listing<Row>): Promise<Page<Row>>;
export {};
