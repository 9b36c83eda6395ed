import type {
  DataSource,
  EntityManager,
  EntityMetadata,
  ObjectLiteral,
  SelectQueryBuilder,
} from 'typeorm';
import { type Column, positionOf, sqlOf, tableOf } from '../../database/entity-sql.js';
import { libraryQuery } from '../../database/library-query.js';
import type { BackfilledTopic } from './backfilled.js';

const PAGE_BYTES = 4_000_000;
/** A larger table's size is taken from Postgres's statistics. */
const COUNTED_ROWS = 2_000_000;
const ALIAS = 'source';

const ESTIMATE = 'SELECT reltuples AS rows FROM pg_class WHERE oid = to_regclass($1)';

/** The values of a primary key. Text, because a Date would drop microseconds. */
export type Key = string[];

export interface Page {
  /** They stay as they are until the transaction ends. */
  rows: ObjectLiteral[];
  /** Where the next page begins. */
  after: Key;
}

type Query = SelectQueryBuilder<ObjectLiteral>;

/** The rows of a backfill's entity, in the order of their primary key. */
export class SourceTable {
  readonly metadata: EntityMetadata;
  private readonly columns: string[];
  private readonly keySql: string;
  private readonly bytesSql: string;

  constructor(
    dataSource: DataSource,
    private readonly topic: BackfilledTopic,
  ) {
    const { entity } = topic.backfill;
    const subject = `The backfill of "${topic.name}" reads ${entity.name}`;
    if (!dataSource.hasMetadata(entity)) {
      throw new TypeError(`${subject}, which is not among the service's entities`);
    }
    this.metadata = dataSource.getMetadata(entity);
    const { tableType, primaryColumns, columns } = this.metadata;
    if (tableType === 'view') {
      throw new TypeError(`${subject}, a view. Give it a table, whose rows it can lock.`);
    }
    const sql = (column: Column): string => sqlOf(dataSource.manager, ALIAS, column);
    this.columns = primaryColumns.map(sql);
    this.keySql = positionOf(this.columns);
    const loaded = columns.filter((it) => it.isSelect && !it.isVirtualProperty);
    this.bytesSql = `octet_length(CAST(ROW(${loaded.map(sql).join()}) AS text))`;
  }

  /** Its last key now, and about how many rows it has. Whoever adds a later row publishes that. */
  async survey(tx: EntityManager): Promise<{ last: Key | null; total: number }> {
    const [last] = await this.keys(this.inOrder(tx, 'DESC').limit(1));
    const [sql, values] = this.all(tx).select('1').limit(COUNTED_ROWS).getQueryAndParameters();
    const count = `SELECT count(*)::int AS rows FROM (${sql}) AS counted`;
    const [counted] = await libraryQuery<{ rows: number }>(tx, count, values);
    const [estimated] =
      counted?.rows === COUNTED_ROWS
        ? await libraryQuery<{ rows: number }>(tx, ESTIMATE, [tableOf(tx, this.metadata)])
        : [];
    const total = Math.round(Math.max(counted?.rows ?? 0, estimated?.rows ?? 0));
    return { last: last === undefined ? null : parse(last), total };
  }

  /**
   * Locks and loads up to `size` rows, or gives nothing at the end. A transaction that changes one of
   * them commits wholly before or after this one, and so does its message.
   *
   * It waits only for its first row, while it holds no other, so it is in no deadlock with the
   * service's own transactions. The page ends before the next row that someone has locked.
   */
  async lockPage(
    tx: EntityManager,
    after: Key | null,
    last: Key,
    size: number,
  ): Promise<Page | undefined> {
    const upTo = (end: Key): Query => {
      const query = this.compare(this.inOrder(tx), '<=', 'end', end);
      return after ? this.compare(query, '>', 'after', after) : query;
    };
    const next = upTo(last).addSelect(this.bytesSql, 'bytes').limit(size);
    let bytes = 0;
    const keys = (await next.getRawMany<{ key: string; bytes: number }>())
      .filter((row) => (bytes += row.bytes) - row.bytes < PAGE_BYTES)
      .map(({ key }) => key);
    const [first] = keys;
    if (first === undefined) return undefined;

    await this.compare(this.inOrder(tx), '=', 'first', parse(first))
      .setLock('pessimistic_read')
      .getRawMany();
    const free = upTo(parse(keys.at(-1) ?? first))
      .setLock('pessimistic_read')
      .setOnLocked('skip_locked');
    const locked = new Set(await this.keys(free));
    // If the first is not among them, it has been deleted.
    const cut = keys.findIndex((key) => key !== first && !locked.has(key));
    const passed = cut === -1 ? keys : keys.slice(0, cut);
    const rows = await this.load(tx, passed.filter((key) => locked.has(key)).map(parse));
    return { rows, after: parse(passed.at(-1) ?? first) };
  }

  /** By their keys, since a range would take in a row that is newer than the locks. */
  private async load(tx: EntityManager, keys: Key[]): Promise<ObjectLiteral[]> {
    if (keys.length === 0) return [];
    const query = this.all(tx).setFindOptions({ relations: this.topic.backfill.relations });
    const list = keys.map((key, at) => this.bind(query, `key${at}`, key));
    const rows = await query.andWhere(`(${this.columns.join()}) IN (${list.join()})`).getMany();
    if (rows.length === keys.length || keys.length === 1) return rows;
    // TypeORM merges rows whose keys are equal in JavaScript, as times within a millisecond are.
    const apart: ObjectLiteral[] = [];
    for (const key of keys) apart.push(...(await this.load(tx, [key])));
    return apart;
  }

  private all(tx: EntityManager): Query {
    return tx.createQueryBuilder(this.metadata.target, ALIAS);
  }

  private inOrder(tx: EntityManager, direction: 'ASC' | 'DESC' = 'ASC'): Query {
    const order = Object.fromEntries(this.columns.map((it) => [it, direction]));
    return this.all(tx).select(this.keySql, 'key').orderBy(order);
  }

  private compare(query: Query, operator: string, name: string, key: Key): Query {
    return query.andWhere(`(${this.columns.join()}) ${operator} ${this.bind(query, name, key)}`);
  }

  private bind(query: Query, name: string, key: Key): string {
    key.forEach((value, at) => query.setParameter(`${name}_${at}`, value));
    return `(${key.map((_, at) => `:${name}_${at}`).join()})`;
  }

  private async keys(query: Query): Promise<string[]> {
    return (await query.getRawMany<{ key: string }>()).map(({ key }) => key);
  }
}

function parse(key: string): Key {
  return JSON.parse(key) as Key;
}
