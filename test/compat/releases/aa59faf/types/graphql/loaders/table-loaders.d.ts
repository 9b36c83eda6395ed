import type { Type } from '@nestjs/common';
import type { ObjectLiteral } from 'typeorm';
import { type Property } from './column.js';
import { type Loader } from './loader.js';
export declare function rowLoader<Row extends ObjectLiteral>(entity: Type<Row>, key: Property<Row>): Loader<Row | null>;
export declare function listLoader<Row extends ObjectLiteral>(entity: Type<Row>, key: Property<Row>, { orderBy }: {
    orderBy: Property<Row>;
}): Loader<Row[]>;
export declare function lastLoader<Row extends ObjectLiteral>(entity: Type<Row>, key: Property<Row>, { orderBy }: {
    orderBy: Property<Row>;
}): Loader<Row[], {
    last?: number | null;
}>;
