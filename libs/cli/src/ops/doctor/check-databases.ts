import { Logger } from '@nestjs/common';
import pg from 'pg';
import { describeError } from '@app/platform/tooling/util';
import { LIBRARY_MIGRATIONS, type Migrations } from '@app/platform/tooling/database';
import { loadDatabaseOptions, loadMigrations } from '../../migration/service-files.js';
import { withClient } from '../../stack/databases.js';
import { serviceVariables, type StackSettings } from '../../stack/settings.js';
import { idOf, type Service } from '../../workspace/services.js';
import { plural } from '../output.js';
import { failed, ok, warning, type Finding } from './finding.js';

export async function checkDatabases(
  settings: StackSettings,
  services: Service[],
): Promise<Finding[]> {
  const server = await inspect('Postgres', settings.postgresUrl, checkServer);
  if (server.status === 'failed') return [server];
  const databases = services.map((service) => {
    const check = `database ${service.name}`;
    return inspect(
      check,
      serviceVariables(settings, idOf(service)).DATABASE_URL,
      async (client) => {
        const pending = [
          ...(await notRun(client, 'waybill.migration', LIBRARY_MIGRATIONS)),
          ...(await serviceNotRun(client, service.name)),
        ];
        if (pending.length === 0) return ok(check, 'no pending migrations');
        const count = plural(pending.length, 'pending migration');
        return failed(check, `${count}: ${pending.join(', ')}. Restart the service to migrate.`);
      },
    );
  });
  return [server, ...(await Promise.all(databases))];
}

async function checkServer(client: pg.Client): Promise<Finding> {
  const { rows } = await client.query<{ version: string; durable: boolean }>(`
    SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
      current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off' AS durable`);
  const server = `${rows[0]?.version} at ${client.host}:${client.port}`;
  return rows[0]?.durable
    ? ok('Postgres', server)
    : warning(
        'Postgres',
        `${server}. With fsync or synchronous_commit off, a crash loses commits.`,
      );
}

async function serviceNotRun(client: pg.Client, service: string): Promise<string[]> {
  const migrations = await loadMigrations(service);
  if ((await notRun(client, 'migrations', migrations)).length === 0) return [];
  // Its options may name another table. They are read only now, since that loads the whole app.
  Logger.overrideLogger(false);
  const { schema, migrationsTableName = 'migrations' } =
    (await loadDatabaseOptions(service)).typeorm ?? {};
  const path = schema ? [schema, migrationsTableName] : [migrationsTableName];
  return notRun(client, path.map((name) => pg.escapeIdentifier(name)).join('.'), migrations);
}

/** Reads the table itself, because TypeORM would create it. */
async function notRun(client: pg.Client, table: string, all: Migrations): Promise<string[]> {
  const exists = await client.query('SELECT WHERE to_regclass($1) IS NOT NULL', [table]);
  const { rows } = exists.rowCount
    ? await client.query<{ name: string }>(`SELECT name FROM ${table}`)
    : { rows: [] };
  return all
    .map((Migration) => new Migration().name ?? Migration.name)
    .filter((name) => !rows.some((row) => row.name === name));
}

function inspect(
  check: string,
  url: string,
  work: (client: pg.Client) => Promise<Finding>,
): Promise<Finding> {
  return withClient(url, work, 10_000).catch((error: unknown) =>
    failed(check, `${describeError(error)}. Run \`npm start\`, or check POSTGRES_URL.`),
  );
}
