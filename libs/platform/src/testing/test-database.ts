import { randomBytes } from 'node:crypto';
import pg from 'pg';

export interface TestDatabase {
  url: string;
  drop: () => Promise<void>;
}

/** An empty database on the server at `POSTGRES_URL`, which `npm test` starts. */
export async function createTestDatabase(server = process.env.POSTGRES_URL): Promise<TestDatabase> {
  if (!server) {
    throw new Error(
      'POSTGRES_URL is not set. Name the file *.db.spec.ts, and run it with npm test.',
    );
  }
  const name = `test_${randomBytes(8).toString('hex')}`;
  await execute(server, `CREATE DATABASE ${name}`);
  const url = new URL(server);
  url.pathname = `/${name}`;
  return {
    url: url.href,
    drop: () => execute(server, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}

async function execute(server: string, statement: string): Promise<void> {
  const client = new pg.Client(server);
  await client.connect();
  try {
    await client.query(statement);
  } finally {
    await client.end();
  }
}
