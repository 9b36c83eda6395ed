import { createHash } from 'node:crypto';
import { Injectable, type Type } from '@nestjs/common';
import type { EntityManager, ObjectLiteral } from 'typeorm';
import { ServiceDataSource } from '../../database/database.js';
import { Notifications } from '../../database/notifications.js';
import { ApiError } from '../api-error.js';
import type { Column } from '../../database/entity-sql.js';
import { comparesLoosely, storedKey } from '../loaders/column.js';
import type { Loader, LoaderKey } from '../loaders/loader.js';
import { rowLoader } from '../loaders/table-loaders.js';
import { Watch } from './watch.js';

const CHANNEL = 'waybill_changes';

/** Tells subscribers on every instance that a row has changed. Rows are named by primary key. */
@Injectable()
export class Changes {
  private readonly watches = new Map<string, Set<Watch<unknown>>>();
  private readonly loaders = new Map<Type, Loader<unknown>>();

  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly notifications: Notifications,
  ) {
    notifications.listen(CHANNEL, {
      onMessage: (row) => this.watches.get(row)?.forEach((it) => it.markChanged(true)),
      // What was announced while the connection was down is gone, so any row may have changed.
      onConnect: () => this.watches.forEach((all) => all.forEach((it) => it.markChanged(false))),
    });
  }

  /**
   * Subscribers hear of it when `tx` commits, and not at all if it rolls back. It is a NOTIFY,
   * and Postgres commits transactions that notify one at a time, so it does not suit a bulk write.
   *
   * @example
   * await tx.update(Book, id, { title });
   * await changes.announce(tx, Book, id);
   */
  async announce(tx: EntityManager, entity: Type, id: LoaderKey): Promise<void> {
    await this.notifications.notify(tx, CHANNEL, this.nameRow(entity, id));
  }

  /**
   * What a `@Subscription` returns: the row now, and read afresh after each announced change.
   * It ends when the row is deleted.
   *
   * @example
   * return this.changes.watch(Book, id);
   */
  watch<Row extends ObjectLiteral>(entity: Type<Row>, id: LoaderKey): AsyncIterableIterator<Row> {
    const row = this.nameRow(entity, id);
    const watches = this.watches.get(row) ?? new Set();
    const watch: Watch<Row> = new Watch(
      () => this.loaderOf(entity).load(this.dataSource.manager, id),
      () => {
        watches.delete(watch);
        if (watches.size === 0) this.watches.delete(row);
      },
    );
    this.watches.set(row, watches.add(watch));
    return watch;
  }

  /** Shared, so that the subscribers woken by one change cost one statement. */
  private loaderOf<Row extends ObjectLiteral>(entity: Type<Row>): Loader<Row | null> {
    const loader = this.loaders.get(entity) ?? rowLoader(entity, this.keyOf(entity).propertyPath);
    this.loaders.set(entity, loader);
    return loader as Loader<Row | null>;
  }

  /** Hashed, because a notification holds under 8,000 bytes and a text key may not. */
  private nameRow(entity: Type, id: LoaderKey): string {
    const column = this.keyOf(entity);
    const key = storedKey(this.dataSource.manager, column, id);
    if (key === undefined)
      throw new ApiError('BAD_USER_INPUT', 'id: not a valid id', { field: 'id' });
    const name = comparesLoosely(this.dataSource.manager, column) ? key.toLowerCase() : key;
    return createHash('sha256')
      .update(`${column.entityMetadata.tablePath}:${name}`)
      .digest('base64');
  }

  private keyOf(entity: Type): Column {
    const [column, ...others] = this.dataSource.getMetadata(entity).primaryColumns;
    if (!column || others.length > 0) {
      throw new Error(`${entity.name} needs a primary key of one column to be watched`);
    }
    return column;
  }
}
