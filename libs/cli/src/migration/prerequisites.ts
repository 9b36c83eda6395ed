// What TypeORM's statements take for granted. A migration makes it, so that the same file runs on
// every database, and a running service needs no right to install anything.
import type { DataSource, EntityMetadata } from 'typeorm';
import { metadataTable } from '@app/platform/tooling/database';
import type { Statement } from './statements.js';

const EXTENSION_OF_TYPE: Record<string, string | undefined> = {
  citext: 'citext',
  cube: 'cube',
  geography: 'postgis',
  geometry: 'postgis',
  halfvec: 'vector',
  hstore: 'hstore',
  ltree: 'ltree',
  vector: 'vector',
};

/** The statements for the schemas, extensions and tables that the entities need and the database lacks. */
export async function prerequisites(
  dataSource: DataSource,
): Promise<{ statements: Statement[]; notes: string[] }> {
  const entities = dataSource.entityMetadatas.filter(({ synchronize }) => synchronize);
  const escape = (name: string): string => dataSource.driver.escape(name);
  const notAmong = async (names: (string | undefined)[], query: string): Promise<string[]> => {
    const rows = await dataSource.query<{ name: string }[]>(
      `SELECT unnest($1::text[]) AS name EXCEPT ${query} ORDER BY name`,
      [names.filter(Boolean)],
    );
    return rows.map(({ name }) => name);
  };

  const schemas = await notAmong(
    entities.map(({ schema }) => schema),
    'SELECT nspname FROM pg_namespace',
  );
  const extensions = await notAmong(
    extensionsOf(dataSource, entities),
    'SELECT extname FROM pg_extension',
  );
  const untrusted = await notAmong(
    extensions,
    'SELECT name FROM pg_available_extension_versions WHERE trusted',
  );
  const metadata = await notAmong(
    entities.some(needsMetadata) ? [metadataTable(dataSource)] : [],
    'SELECT name FROM unnest($1::text[]) name WHERE to_regclass(name) IS NOT NULL',
  );
  const queries = [
    ...schemas.map((name) => `CREATE SCHEMA IF NOT EXISTS ${escape(name)}`),
    ...extensions.map((name) => `CREATE EXTENSION IF NOT EXISTS ${escape(name)}`),
    ...metadata.map(
      (name) =>
        `CREATE TABLE IF NOT EXISTS ${name} ("type" varchar NOT NULL, "database" varchar, ` +
        '"schema" varchar, "table" varchar, "name" varchar, "value" text)',
    ),
  ];
  return {
    statements: queries.map((query) => ({ query })),
    notes: untrusted.map(
      (name) =>
        `Warning. A service's role may not install the extension ${name}. Have an administrator ` +
        `run this in each of the service's databases first: CREATE EXTENSION ${escape(name)}`,
    ),
  };
}

function extensionsOf({ driver }: DataSource, entities: EntityMetadata[]): (string | undefined)[] {
  return entities.flatMap(({ columns, exclusions }) => [
    exclusions.length > 0 ? 'btree_gist' : undefined,
    ...columns.flatMap((column) => [
      EXTENSION_OF_TYPE[driver.normalizeType(column)],
      /^uuid_generate_v\d/i.test(driver.normalizeDefault(column) ?? '') ? 'uuid-ossp' : undefined,
    ]),
  ]);
}

function needsMetadata({ tableType, columns }: EntityMetadata): boolean {
  return tableType === 'view' || columns.some(({ generatedType }) => generatedType !== undefined);
}
