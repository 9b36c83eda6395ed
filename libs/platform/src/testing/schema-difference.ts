import type { DataSource } from 'typeorm';
import type { SqlInMemory } from 'typeorm/driver/SqlInMemory.js';
import { MigrationBuilder } from './schema/migration-builder.js';

/**
 * The statements that would bring a test's database in line with the entities, as
 * `migration generate` sees them. Postgres builds the entities' tables in a transaction that is
 * rolled back, and their definitions are compared with those of the real ones.
 *
 * @example
 * const { upQueries } = await schemaDifference(app.get(DataSource));
 * expect(upQueries).toEqual([]);
 */
export async function schemaDifference(dataSource: DataSource): Promise<SqlInMemory> {
  await adoptMetadata(dataSource);
  const builder = new MigrationBuilder(dataSource);
  const statements = await builder.log();
  // What is new may be the cause, and then fails in its own migration, where it can be mended.
  const { refusal } = builder;
  if (!refusal || statements.upQueries.length > 0) return statements;
  throw new Error(
    `Postgres refuses what the entities say: ${refusal.message}, in\n  ${refusal.query}`,
    {
      cause: refusal,
    },
  );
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
