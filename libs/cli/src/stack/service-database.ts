import { findService, idOf } from '../workspace/services.js';
import { createDatabases } from './databases.js';
import { withLocalPostgres } from './local-postgres.js';
import { readStackSettings, serviceVariables } from './settings.js';

/** DATABASE_URL, or else the service's local database, whose server it starts if no stack runs. */
export async function withServiceDatabase<T>(
  service: string,
  work: (url: string) => Promise<T>,
): Promise<T> {
  if (process.env.DATABASE_URL) return work(process.env.DATABASE_URL);
  const settings = readStackSettings(process.env);
  const id = idOf(findService(service));
  const onServer = async (): Promise<T> => {
    await createDatabases(settings.postgresUrl, [id]);
    return work(serviceVariables(settings, id).DATABASE_URL);
  };
  return settings.runsPostgres ? withLocalPostgres(settings, onServer) : onServer();
}
