import type { Type } from '@nestjs/common';
import type { EntityManager, EntityMetadata } from 'typeorm';
import type { LoaderKey } from './loader.js';
export type Column = EntityMetadata['columns'][number];
export type Property<Row> = keyof Row & string;
export declare function columnOf<Row>(db: EntityManager, entity: Type<Row>, name: Property<Row>): Column;
export declare function sqlTypeOf(db: EntityManager, column: Column): string;
export declare function canonicalKey(db: EntityManager, column: Column, key: LoaderKey): string | undefined;
