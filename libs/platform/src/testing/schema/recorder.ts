import pg from 'pg';
import {
  Table,
  type DataSource,
  type EntityMetadata,
  type QueryRunner,
  type TableColumn,
  type View,
} from 'typeorm';
import { Query } from 'typeorm/driver/Query.js';
import { RdbmsSchemaBuilder } from 'typeorm/schema-builder/RdbmsSchemaBuilder.js';
import { dataSourceOf } from '../../database/internals/data-source-of.js';
import type { Rule } from './catalog.js';

/** Statements, and those that undo them. Each list is in the order in which it runs. */
export type Change = [up: string[], down: string[]];

/** What TypeORM's query runner for Postgres keeps to itself. */
interface Internals {
  escapePath(target: EntityMetadata | Table | View): string;
  buildEnumName(table: Table, column: TableColumn): string;
  hasEnumType(): Promise<boolean>;
}

export const quote = pg.escapeIdentifier;

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function createEnum(name: string, labels: string[]): string {
  return `CREATE TYPE ${name} AS ENUM(${labels.map(literal).join(', ')})`;
}

export function addRule(table: string, { kind, name, definition }: Rule): string {
  if (kind === 'index') return definition;
  return `ALTER TABLE ${table} ADD CONSTRAINT ${quote(name)} ${definition}`;
}

export function dropRule(table: string, { kind, name, schema }: Rule): string {
  if (kind === 'index') return `DROP INDEX ${schema}.${quote(name)}`;
  return `ALTER TABLE ${table} DROP CONSTRAINT ${quote(name)}`;
}

/** TypeORM's schema builder, whose `log()` can also record statements of ours. */
export abstract class Recorder extends RdbmsSchemaBuilder {
  constructor(dataSource: DataSource) {
    super(dataSource);
    if (Object.hasOwn(this, 'tables')) return;
    // TypeORM 0.3 keeps them on the runner.
    for (const [name, onRunner] of Object.entries({
      tables: 'loadedTables',
      views: 'loadedViews',
    })) {
      Object.defineProperty(this, name, {
        get: (): unknown => Reflect.get(this.runner, onRunner),
        set: (list: unknown) => {
          Reflect.set(this.runner, onRunner, list);
        },
      });
    }
  }

  protected get runner(): QueryRunner & Internals {
    return this.queryRunner as QueryRunner & Internals;
  }

  protected record(...changes: Change[]): void {
    const { upQueries, downQueries } = this.runner.getMemorySql();
    for (const [up, down] of changes) {
      upQueries.push(...up.map((query) => new Query(query)));
      // TypeORM's list is run from its end.
      downQueries.push(...down.toReversed().map((query) => new Query(query)));
    }
  }

  /** TypeORM makes and drops an enum with each column, although columns may share one. */
  protected leaveEnumsAlone(whileColumnsAre: 'dropped' | 'added'): void {
    this.runner.hasEnumType = () => Promise.resolve(whileColumnsAre === 'added');
  }

  /** The labels of each enum that the entities have, by its name. */
  protected wantedEnums(): Map<string, string[]> {
    return new Map(
      this.entityToSyncMetadatas.flatMap((entity) => {
        const table = Table.create(entity, dataSourceOf(this).driver);
        return table.columns
          .filter(({ type, enum: labels }) => type.endsWith('enum') && labels)
          .map((column) => [this.runner.buildEnumName(table, column), column.enum ?? []] as const);
      }),
    );
  }
}
