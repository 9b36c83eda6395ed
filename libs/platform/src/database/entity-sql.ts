import type { EntityManager, EntityMetadata } from 'typeorm';
import { dataSourceOf } from './internals/data-source-of.js';

export type Column = EntityMetadata['columns'][number];

/** A column of the table that a query calls `alias`. A virtual column is its own query. */
export function sqlOf(db: EntityManager, alias: string, column: Column): string {
  const escape = (name: string): string => dataSourceOf(db).driver.escape(name);
  return column.isVirtualProperty && column.query
    ? `(${column.query(escape(alias))})`
    : `${escape(alias)}.${escape(column.databaseName)}`;
}

/** An entity's table, with its schema if it names one. */
export function tableOf(db: EntityManager, { tablePath }: EntityMetadata): string {
  const { driver } = dataSourceOf(db);
  return tablePath
    .split('.')
    .map((name) => driver.escape(name))
    .join('.');
}

/** The values of some columns as a JSON list of texts, because a Date would drop microseconds. */
export function positionOf(columns: string[]): string {
  const texts = columns.map((it) => `CAST(${it} AS text)`);
  return `CAST(json_build_array(${texts.join(', ')}) AS text)`;
}
