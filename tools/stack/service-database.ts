import { createDatabases } from './databases.js';
import { isListening } from './ports.js';
import { chooseServers } from './servers.js';
import { readStackSettings, serviceVariables } from './settings.js';

/** DATABASE_URL, or else the service's local database, whose server it starts if no stack runs. */
export async function withServiceDatabase<T>(
  service: string,
  work: (url: string) => Promise<T>,
): Promise<T> {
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
