import type { EntityManager } from 'typeorm';
import { libraryQuery } from './library-query.js';

const NOT_NEEDED = `
  ('migration', 'INSERT'), ('migration', 'UPDATE'), ('migration', 'DELETE'),
  ('recurring_job', 'DELETE'),
  ('rate_limit', 'DELETE'), ('pause', 'UPDATE'), ('owner', 'UPDATE'), ('owner', 'DELETE'),
  ('history', 'UPDATE'), ('history_generation', 'INSERT'), ('history_generation', 'UPDATE'),
  ('history_generation', 'DELETE')`;

// From the catalog, which shows what the role may not use too. A column's own sequence needs no grant.
const MISSING = `
  WITH library AS (SELECT oid FROM pg_namespace WHERE nspname = 'waybill')
  SELECT 'USAGE ON SCHEMA waybill' AS missing FROM library WHERE NOT has_schema_privilege(oid, 'USAGE')
  UNION ALL
  SELECT format('%s ON waybill.%I', string_agg(privilege, ', ' ORDER BY n), relname)
  FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) WITH ORDINALITY AS it (privilege, n)
  WHERE relnamespace = (TABLE library) AND relkind IN ('r', 'p') AND NOT has_table_privilege(oid, privilege)
    AND (relname, privilege) NOT IN (${NOT_NEEDED})
  GROUP BY relname
  UNION ALL
  SELECT 'USAGE ON SEQUENCE waybill.lease_epoch' FROM pg_class
  WHERE relnamespace = (TABLE library) AND CASE WHEN relname = 'lease_epoch'
    THEN NOT has_sequence_privilege(oid, 'USAGE, UPDATE') END
  UNION ALL
  SELECT format('EXECUTE ON ROUTINE waybill.%I', proname) FROM pg_proc
  WHERE pronamespace = (TABLE library) AND NOT has_function_privilege(oid, 'EXECUTE')
  UNION ALL
  SELECT format('SELECT ON %I.%I', nspname, relname)
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE (nspname, relname) = (coalesce($1, current_schema()), $2) AND nspname <> 'waybill'
    AND NOT has_table_privilege(pg_class.oid, 'SELECT')
  ORDER BY 1`;

/** Names all that the role lacks to use the library's schema, and to read a record of migrations. */
export async function checkPrivileges(
  manager: EntityManager,
  { schema, migrationsTableName }: { schema?: string; migrationsTableName?: string } = {},
): Promise<void> {
  const record = [schema, migrationsTableName];
  const rows = await libraryQuery<{ missing: string }>(manager, MISSING, record);
  if (rows.length === 0) return;
  const role = await currentRole(manager);
  const grants = rows.map(({ missing }) => `GRANT ${missing} TO ${role};`);
  throw new Error([`The role ${role} lacks privileges that it needs:`, ...grants].join('\n  '));
}

/** Runs a change of the schema. If Postgres forbids it, the error says what `task` needs. */
export async function needingPrivileges<T>(
  manager: EntityManager,
  task: string,
  change: () => Promise<T>,
): Promise<T> {
  try {
    return await change();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const hasNoSchema = code === '3F000' && message.includes('no schema has been selected');
    if (code !== '42501' && !hasNoSchema) throw cause;
    const role = await currentRole(manager);
    const [, kind, name] = /permission denied for (database|schema) (.+)/.exec(message) ?? [];
    let need = "the rights of the tables' owner";
    if (kind) need = `CREATE ON ${kind.toUpperCase()} ${name}`;
    if (hasNoSchema) need = 'USAGE and CREATE on a schema in its search_path';
    throw new Error(
      `To ${task}, the role ${role} needs ${need} (${message}). ` +
        'Grant that, or first run `waybill migration run` as a role that has it.',
      { cause },
    );
  }
}

async function currentRole(manager: EntityManager): Promise<string | undefined> {
  const text = 'SELECT quote_ident(current_user) AS role';
  return (await libraryQuery<{ role: string }>(manager, text))[0]?.role;
}
