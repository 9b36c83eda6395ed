import { isDeepStrictEqual } from 'node:util';
import { QueryFailedError, type DataSource, type QueryRunner } from 'typeorm';
import { readEnums, readRelations, type Enum, type Relations } from './catalog.js';
import { addRule, createEnum, dropRule, Recorder } from './recorder.js';

export interface Comparison {
  actual: Relations;
  enums: Map<string, Enum>;
  /** What Postgres makes of the entities in an empty database, or why it refuses them. */
  wanted: Relations | QueryFailedError;
}

/** An index of a type that needs an operator class, which only a migration can name. */
const NO_OPERATOR_CLASS = '42704';

/** The statements that make the entities' tables and views from nothing. */
class Model extends Recorder {
  enums = new Map<string, string[]>();

  protected override async executeSchemaSyncOperationsInProperOrder(): Promise<void> {
    [this.tables, this.views, this.enums] = [[], [], this.wantedEnums()];
    this.leaveEnumsAlone('added');
    await this.createNewTables();
    await this.createNewIndices();
    await this.createForeignKeys();
    await this.createViews();
    await this.createNewViewIndices();
  }
}

/**
 * Reads the relations at `paths` as they are after the statements `first`, and as the entities
 * would make them. Both happen in a transaction that is rolled back.
 */
export async function compareWithModel(
  dataSource: DataSource,
  paths: string[],
  first: { query: string; parameters?: unknown[] }[],
): Promise<Comparison> {
  const model = new Model(dataSource);
  const { upQueries } = await model.log();
  const runner = dataSource.createQueryRunner();
  await runner.startTransaction();
  try {
    for (const { query, parameters } of first) await runner.query(query, parameters);
    const [actual, enums] = [await readRelations(runner, paths), await readEnums(runner)];
    const statements = [
      ...makeRoom(actual, enums, model.enums),
      // The others file a view's or a column's text in TypeORM's own table.
      ...upQueries.filter(({ parameters }) => !parameters).map(({ query }) => query),
    ];
    try {
      for (const statement of statements) await build(runner, statement);
      return { actual, enums, wanted: await readWanted(runner, paths) };
    } catch (error) {
      if (!(error instanceof QueryFailedError)) throw error;
      return { actual, enums, wanted: error as QueryFailedError };
    }
  } finally {
    await runner.rollbackTransaction().finally(() => runner.release());
  }
}

/** Moved and not dropped, so that all that was written by hand stays for the entities to use. */
function makeRoom(
  relations: Relations,
  enums: Map<string, Enum>,
  wantedEnums: Map<string, string[]>,
): string[] {
  let count = 0;
  const moveAside = (object: string): string => {
    const schema = `waybill_aside_${++count}`;
    return `CREATE SCHEMA ${schema}; ALTER ${object} SET SCHEMA ${schema}`;
  };
  return [
    ...[...relations].flatMap(([path, { kind, columns }]) => [
      ...columns.flatMap((it) =>
        it.sequence ? `ALTER SEQUENCE ${it.sequence} OWNED BY NONE` : [],
      ),
      moveAside(`${kind} ${path}`),
    ]),
    ...[...wantedEnums].flatMap(([name, labels]) => {
      if (isDeepStrictEqual(enums.get(name)?.labels, labels)) return [];
      return [...(enums.has(name) ? [moveAside(`TYPE ${name}`)] : []), createEnum(name, labels)];
    }),
  ];
}

async function build(runner: QueryRunner, statement: string): Promise<void> {
  const index = /^(CREATE (?:UNIQUE )?INDEX)(?: CONCURRENTLY)?/;
  if (!index.test(statement)) return runner.query(statement) as Promise<void>;
  await runner.query('SAVEPOINT before_index');
  try {
    await runner.query(statement.replace(index, '$1'));
  } catch (error) {
    if ((error as { code?: string }).code !== NO_OPERATOR_CLASS) throw error;
    await runner.query('ROLLBACK TO before_index');
  }
}

/**
 * When a column is altered or a dump restored, Postgres reads its own text of an expression again.
 * A list, as in `state IN ('a', 'b')`, then comes out in other words, which mean the same.
 */
async function readWanted(runner: QueryRunner, paths: string[]): Promise<Relations> {
  const wanted = await readRelations(runner, paths);
  const lists = [...wanted].flatMap(([path, { rules }]) =>
    rules.filter((it) => it.definition.includes('ARRAY[')).map((rule) => ({ path, rule })),
  );
  if (lists.length === 0) return wanted;
  for (const { path, rule } of lists) {
    await runner.query(`${dropRule(path, rule)}; ${addRule(path, rule)}`);
  }
  const again = await readRelations(runner, paths);
  for (const { path, rule } of lists) {
    rule.reworded = again.get(path)?.rules.find(({ name }) => name === rule.name)?.meaning;
  }
  return wanted;
}
