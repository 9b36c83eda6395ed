import {
  Column,
  DataSource,
  Entity,
  PrimaryColumn,
  type ColumnOptions,
  type QueryRunner,
} from 'typeorm';
import { onTestFinished } from 'vitest';
import { schemaDifference } from '../../libs/platform/src/testing/schema-difference.js';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { difference } from '../../libs/cli/src/migration/difference.js';
import { asCode, type Statement } from '../../libs/cli/src/migration/statements.js';

export function table(columns: Record<string, ColumnOptions>, ...decorators: Function[]) {
  @Entity('thing')
  class Thing {
    @PrimaryColumn('int') id!: number;
  }
  for (const [name, options] of Object.entries(columns)) Column(options)(Thing.prototype, name);
  for (const decorate of decorators) decorate(Thing);
  return Thing;
}

const AsyncFunction = (async () => {}).constructor as any;
export const run = (runner: QueryRunner, statements: Statement[]) =>
  new AsyncFunction('runner', asCode(statements))(runner);

export async function emptyDatabase() {
  const database = await createTestDatabase();
  const options = {
    type: 'postgres',
    url: database.url,
    uuidExtension: 'pgcrypto',
    installExtensions: false,
  } as const;
  const dataSource = await new DataSource(options).initialize();
  onTestFinished(() => dataSource.destroy().then(database.drop));
  const runner = dataSource.createQueryRunner();
  return {
    runner,
    /** As TypeORM itself makes the entities' tables from nothing. */
    async reset(...entities: Function[]) {
      await runner.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
      const source = new DataSource({ ...options, entities, installExtensions: true });
      await (await source.initialize()).synchronize().finally(() => source.destroy());
    },
    async pending(...entities: Function[]) {
      const source = await new DataSource({ ...options, entities }).initialize();
      const { upQueries } = await schemaDifference(source).finally(() => source.destroy());
      return upQueries.map(({ query }) => query);
    },
    generate: (...entities: Function[]) => difference({ ...options, entities }),
    async migrateTo(...entities: Function[]) {
      const migration = await difference({ ...options, entities });
      await run(runner, migration.up);
      return migration;
    },
  };
}
