import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTestDatabase } from '@app/platform/tooling/database';
import { freePort } from '../stack/ports.js';
import { PostgresServer } from '../stack/postgres-server.js';
import { readStackSettings } from '../stack/settings.js';

/** An empty database for the length of `work`: on POSTGRES_URL, or else on a server of its own. */
export async function withScratchDatabase<T>(work: (url: string) => Promise<T>): Promise<T> {
  const { runsPostgres, postgresUrl } = readStackSettings(process.env);
  if (!runsPostgres) {
    const database = await createTestDatabase(postgresUrl);
    return work(database.url).finally(database.drop);
  }
  const directory = await mkdtemp(join(tmpdir(), 'waybill-migration-'));
  const server = new PostgresServer({ directory, port: await freePort() });
  try {
    await server.start();
    return await work(server.address);
  } finally {
    await server.kill();
    await rm(directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
