import { execa } from 'execa';
import { program } from '../../support/programs.js';
import { query } from './lab.js';

/** Plain SQL that `pg` can run on any supported server, whichever pg_dump wrote it. */
export async function dump(url: string) {
  const pgDump = await program('pg_dump');
  const { stdout } = await execa`${pgDump} --column-inserts --no-owner --no-privileges ${url}`;
  return stdout.replaceAll(/^(\\(un)?restrict |SET transaction_timeout ).*\n?/gm, '');
}

/**
 * Restores a dump with the library's times moved on by `shiftMs`. It is then of the same age on
 * whatever day the test runs, and retention, delays and ticks act on it alike.
 */
export async function restore(url: string, sql: string, shiftMs: number) {
  await query(url, sql);
  await shiftTimes(url, shiftMs);
}

export async function shiftTimes(url: string, shiftMs: number) {
  const columns = await query(
    url,
    `SELECT table_name, column_name FROM information_schema.columns
     JOIN information_schema.tables USING (table_schema, table_name)
     WHERE table_schema = 'waybill' AND table_type = 'BASE TABLE'
       AND data_type = 'timestamp with time zone'`,
  );
  const shift = `interval '${shiftMs} ms'`;
  const updates = columns.map(
    ({ table_name: table, column_name: it }) =>
      `UPDATE waybill."${table}" SET "${it}" = "${it}" + ${shift}`,
  );
  await query(url, updates.join(';'));
}
