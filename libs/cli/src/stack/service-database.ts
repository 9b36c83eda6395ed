import { createDatabases } from './databases.js';
import { withLocalPostgres } from './local-postgres.js';
import { readStackSettings, serviceVariables } from './settings.js';

/** DATABASE_URL, or else the local database of that `idOf`, whose server it starts if no stack runs. */
export async function withServiceDatabase<T>(
  id: string,
  work: (url: string) => Promise<T>,
): Promise<T> {
  if (process.env.DATABASE_URL) return work(process.env.DATABASE_URL);
  const settings = readStackSettings(process.env);
  const onServer = async (): Promise<T> => {
    await createDatabases(settings.postgresUrl, [id]);
    return work(serviceVariables(settings, id).DATABASE_URL);
  };
  return settings.runsPostgres ? withLocalPostgres(settings, onServer) : onServer();
}
