import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';
import { createDatabases } from '../stack/databases.js';
import { freePort, isListening } from '../stack/ports.js';
import { PostgresServer } from '../stack/postgres-server.js';
import { chooseServers } from '../stack/servers.js';
import { readStackSettings, serviceVariables } from '../stack/settings.js';

type Work<T> = (url: string) => Promise<T>;

/** An empty database for the length of `work`: on POSTGRES_URL, or else on a server of its own. */
export async function withScratchDatabase<T>(work: Work<T>): Promise<T> {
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

/** DATABASE_URL, or else the service's local database, whose server it starts if no stack runs. */
export async function withServiceDatabase<T>(service: string, work: Work<T>): Promise<T> {
  if (process.env.DATABASE_URL) return work(process.env.DATABASE_URL);
  const settings = readStackSettings(process.env);
  const mustStart =
    settings.runsPostgres && !(await isListening(Number(new URL(settings.postgresUrl).port)));
  const server = mustStart ? (await chooseServers(settings)).postgres : undefined;
  try {
    await server?.start();
    await createDatabases(settings.postgresUrl, [service]);
    return await work(serviceVariables(settings, service).DATABASE_URL);
  } finally {
    await server?.stop();
  }
}
