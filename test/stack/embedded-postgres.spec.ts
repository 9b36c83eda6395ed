import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createDatabases, databaseUrl } from '../../libs/cli/src/stack/databases.js';
import { freePort } from '../../libs/cli/src/stack/ports.js';
import { embeddedBinaries } from '../../libs/cli/src/stack/postgres-binaries.js';
import { PostgresServer } from '../../libs/cli/src/stack/postgres-server.js';

// Only its owner may enter this folder, which matters when root runs Postgres as another user.
const directory = await mkdtemp(join(tmpdir(), 'waybill test '));
const server = new PostgresServer({
  directory,
  port: await freePort(),
  binaries: await embeddedBinaries(),
});

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

beforeAll(async () => {
  await server.start();
  await createDatabases(server.address, ['order', 'order-desk']);
});

afterAll(async () => {
  await server.kill();
  await rm(directory, { recursive: true });
});

it('keeps committed rows through a crash, and through creating the databases again', async () => {
  const url = databaseUrl(server.address, 'order');
  await query(url, `CREATE TABLE notes AS SELECT 'Tõnu' AS text`);

  await server.kill();
  await server.start();
  await createDatabases(server.address, ['order', 'order-desk']);

  expect(await query(url, 'SELECT length(text) FROM notes')).toEqual([{ length: 4 }]);
});

it("keeps one service's role out of another's database", async () => {
  const url = new URL(databaseUrl(server.address, 'order-desk'));
  url.pathname = 'order';

  await expect(query(url.href, 'SELECT')).rejects.toThrow('permission denied for database');
});
