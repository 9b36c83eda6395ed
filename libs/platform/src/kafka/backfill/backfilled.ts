import type { Type } from '@nestjs/common';
import type { EntityManager, FindOptionsRelations, ObjectLiteral } from 'typeorm';
import type { Topic } from '../../topic/define-topic.js';
import { checkOptionNames } from '../../util/option-names.js';

/** How the rows of a table become a topic's messages. */
export interface BackfillSource<Row, T> {
  /** The entity whose rows are published. Each change to a row must publish in its transaction too. */
  entity: Type<Row>;
  /** What is loaded with each row, as for `find`. A change to those must lock or update the row too. */
  relations?: FindOptionsRelations<Row>;
  /** Gives a row's message, or nothing to leave the row out. The row is locked meanwhile. */
  message(row: Row, tx: EntityManager): T | undefined | Promise<T | undefined>;
  /**
   * Gives the headers that a live change would have from its context.
   *
   * @example
   * headers: (product) => ({ 'x-tenant-id': product.tenant })
   */
  headers?(row: Row): Record<string, string>;
}

export interface BackfilledTopic<T = unknown> extends Topic<T> {
  readonly backfill: BackfillSource<ObjectLiteral, T>;
}

/**
 * Takes a topic's place in `publishes`, and lets `waybill backfill` publish all of an entity's rows.
 *
 * @example
 * publishes: [backfilled(Products, { entity: Product, message: ({ sku, name }) => ({ sku, name }) })]
 */
export function backfilled<Row extends ObjectLiteral, T>(
  topic: Topic<T>,
  options: BackfillSource<Row, NoInfer<T>>,
): Topic<T> {
  const subject = `The backfill of "${topic.name}"`;
  checkOptionNames(subject, options, ['entity', 'relations', 'message', 'headers']);
  if (!options.entity || typeof options.message !== 'function') {
    throw new TypeError(`${subject} needs an "entity", and a function as "message"`);
  }
  const declared: BackfilledTopic<T> = {
    ...topic,
    backfill: options as BackfilledTopic<T>['backfill'],
  };
  return declared;
}

export function hasBackfill(topic: Topic): topic is BackfilledTopic {
  return 'backfill' in topic;
}
