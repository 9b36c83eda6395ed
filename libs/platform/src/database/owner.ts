import type { EntityManager } from 'typeorm';
import { libraryQuery } from './library-query.js';

// From the catalog, since naming a table that the role may not read, or that is not there, fails.
const IS_READABLE = `
  SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE (nspname, relname) = ('waybill', 'owner')
    AND has_schema_privilege(pg_namespace.oid, 'USAGE') AND has_table_privilege(pg_class.oid, 'SELECT')`;

const READ = 'SELECT service, current_database() AS database FROM waybill.owner';

/**
 * Throws if the database is another service's, and tells whether it is known to be this one's. Two
 * services in one would share leases, and each would drop as repeats the messages that the other stored.
 */
export async function checkOwner(manager: EntityManager, service: string): Promise<boolean> {
  if ((await libraryQuery(manager, IS_READABLE)).length === 0) return false;
  const [owner] = await libraryQuery<{ service: string; database: string }>(manager, READ);
  if (!owner || owner.service === service) return owner !== undefined;
  throw new Error(
    `The database "${owner.database}" belongs to the service "${owner.service}", so "${service}" ` +
      'cannot use it. Give each service a database of its own. If this is the same service ' +
      `under a new name, add id: '${owner.service}' to ServiceModule.forRoot(), which also keeps ` +
      'its place in each topic.',
  );
}

/** Makes the database this service's, unless it has an owner. Call it under the migrations' lock. */
export async function claimDatabase(manager: EntityManager, service: string): Promise<void> {
  if (await checkOwner(manager, service)) return;
  await libraryQuery(manager, 'INSERT INTO waybill.owner VALUES ($1)', [service]);
}
