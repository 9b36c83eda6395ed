import { createHmac } from 'node:crypto';
import pg from 'pg';
import { CommandError } from '../workspace/command-error.js';
import { databaseName, roleName } from '../workspace/names.js';

/** The DATABASE_URL of a service on the server that `serverUrl` administers. */
export function databaseUrl(serverUrl: string, service: string): string {
  const url = new URL(serverUrl);
  url.password = password(serverUrl, service);
  url.username = roleName(service);
  url.pathname = databaseName(service);
  return url.href;
}

/** Gives each service a role and a database that only this role may enter. Safe to repeat. */
export async function createDatabases(serverUrl: string, services: string[]): Promise<void> {
  try {
    await withClient(serverUrl, async (client) => {
      for (const service of services) {
        await createDatabase(client, service, password(serverUrl, service));
      }
    });
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new CommandError(
      `Could not create the databases on Postgres at ${new URL(serverUrl).host}: ${message || code}`,
    );
  }
}

export function acceptsQueries(url: string): Promise<boolean> {
  return withClient(url, (client) => client.query('SELECT')).then(
    () => true,
    () => false,
  );
}

async function createDatabase(client: pg.Client, service: string, secret: string): Promise<void> {
  const role = client.escapeIdentifier(roleName(service));
  const database = client.escapeIdentifier(databaseName(service));
  const roles = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [roleName(service)]);
  if (roles.rowCount === 0) {
    // An administrator who is no superuser must be a member of a role to give it a database.
    await client.query(`CREATE ROLE ${role} LOGIN; GRANT ${role} TO CURRENT_USER`);
  }
  await client.query(`ALTER ROLE ${role} PASSWORD ${client.escapeLiteral(secret)}`);
  const databases = await client.query('SELECT FROM pg_database WHERE datname = $1', [
    databaseName(service),
  ]);
  if (databases.rowCount === 0) {
    await client.query(`CREATE DATABASE ${database} OWNER ${role}`);
    await client.query(`REVOKE ALL ON DATABASE ${database} FROM PUBLIC`);
  }
}

/** Derived from the administrator's password: as hard to guess, and with nothing to store. */
function password(serverUrl: string, service: string): string {
  const key = new URL(serverUrl).password;
  return createHmac('sha256', key).update(service).digest('hex').slice(0, 32);
}

export async function withClient<T>(
  url: string,
  use: (client: pg.Client) => Promise<T>,
  queryTimeoutMs?: number,
): Promise<T> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    query_timeout: queryTimeoutMs,
  });
  // A lost connection also fails the query that is running, which is where it is reported.
  client.on('error', () => undefined);
  try {
    await client.connect();
    return await use(client);
  } finally {
    await client.end();
  }
}
