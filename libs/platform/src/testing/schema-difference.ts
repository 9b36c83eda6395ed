import type { DataSource, EntityMetadata, TableColumn } from 'typeorm';
import type { SqlInMemory } from 'typeorm/driver/SqlInMemory.js';

type Column = EntityMetadata['columns'][number];

const STORED_DEFAULT = `
  SELECT pg_get_expr(adbin, adrelid) AS expression
  FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
  WHERE adrelid = to_regclass($1) AND attname = $2`;

/**
 * The statements that would bring a test's database in line with the entities, as
 * `migration generate` sees them. TypeORM alone compares a default as text with Postgres's own
 * spelling of it, so one such as `'[]'::jsonb` would differ for ever. Here Postgres is asked.
 *
 * @example
 * const { upQueries } = await schemaDifference(app.get(DataSource));
 * expect(upQueries).toEqual([]);
 */
export async function schemaDifference(dataSource: DataSource): Promise<SqlInMemory> {
  await adoptMetadata(dataSource);
  const { driver } = dataSource;
  const equal = new Set<Column>();
  for (const column of dataSource.entityMetadatas.flatMap(({ columns }) => columns)) {
    if (await hasSameDefault(dataSource, column)) equal.add(column);
  }

  const findChanged = driver.findChangedColumns.bind(driver);
  driver.findChangedColumns = (tableColumns: TableColumn[], columns: Column[]) =>
    columns.filter((column) => {
      const stored = tableColumns.find(({ name }) => name === column.databaseName);
      if (!stored || !equal.has(column)) return findChanged(tableColumns, [column]).length > 0;
      // If the column changes in another way, its statements are then silent on the default too.
      // TypeORM takes gen_random_uuid() for a generated column, whatever the entity says.
      Object.assign(stored, {
        default: driver.normalizeDefault(column),
        isGenerated: false,
        generationStrategy: undefined,
      });
      const blank = Object.assign(stored.clone(), { default: undefined });
      const bare = Object.create(column, { default: { value: undefined } }) as Column;
      return findChanged([blank], [bare]).length > 0;
    });
  return driver
    .createSchemaBuilder()
    .log()
    .finally(() => (driver.findChangedColumns = findChanged));
}

/** Sets the entity's default, sees whether that changed anything, and rolls back. */
async function hasSameDefault(dataSource: DataSource, column: Column): Promise<boolean> {
  const { driver } = dataSource;
  const wanted = driver.normalizeDefault(column);
  if (wanted === undefined || column.isGenerated) return false;
  const escape = (name: string): string => driver.escape(name);
  const table = column.entityMetadata.tablePath.split('.').map(escape).join('.');
  const runner = dataSource.createQueryRunner();
  const read = async (): Promise<string | undefined> => {
    const parameters = [table, column.databaseName];
    const [row] = await runner.manager.query<{ expression: string }[]>(STORED_DEFAULT, parameters);
    return row?.expression;
  };
  await runner.startTransaction();
  try {
    const before = await read();
    await runner.query(
      `ALTER TABLE ${table} ALTER ${escape(column.databaseName)} SET DEFAULT ${wanted}`,
    );
    return before === (await read());
  } catch {
    // The column is new, or the default does not suit its old type.
    return false;
  } finally {
    await runner.rollbackTransaction();
    await runner.release();
  }
}

/**
 * TypeORM files a generated column's expression under the name of the database. Migrations that
 * its own command wrote hold the name of their author's, and would not be found in this one.
 */
async function adoptMetadata(dataSource: DataSource): Promise<void> {
  const table = metadataTable(dataSource);
  const [{ present }] = await dataSource.query<[{ present: boolean }]>(
    'SELECT to_regclass($1) IS NOT NULL AS present',
    [table],
  );
  if (!present) return;
  await dataSource.query(`
    UPDATE ${table} old SET database = current_database()
    WHERE database IS NOT NULL AND NOT EXISTS (
      SELECT FROM ${table} WHERE database = current_database()
        AND (type, schema, "table", name) = (old.type, old.schema, old."table", old.name))`);
}

/** Where TypeORM keeps the text of views and of generated columns, ready for a statement. */
export function metadataTable({ driver, metadataTableName }: DataSource): string {
  const path = [driver.schema ?? [], metadataTableName].flat();
  return path.map((name) => driver.escape(name)).join('.');
}
