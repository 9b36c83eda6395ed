import type { StatementPool } from '../../database/statement-pool.js';

export const PAUSES_CHANNEL = 'waybill_pauses';

export interface PauseRow {
  /** The type's name in the release that paused it, and then its former names. */
  names: [string, ...string[]];
  since: Date;
  caller: string;
}

const NAMES = 'array_prepend(type, former_names)';

const READ = {
  name: 'read pauses',
  text: `SELECT ${NAMES} AS names, since, caller FROM waybill.pause ORDER BY type`,
};

const ADD = `
  WITH added AS (
    INSERT INTO waybill.pause (type, former_names, caller) SELECT $1, $2, $3
    WHERE NOT EXISTS (SELECT FROM waybill.pause WHERE ${NAMES} && $4)
    ON CONFLICT DO NOTHING RETURNING 1
  )
  SELECT pg_notify('${PAUSES_CHANNEL}', '') FROM added`;

const REMOVE = `
  WITH removed AS (DELETE FROM waybill.pause WHERE ${NAMES} && $1 RETURNING 1)
  SELECT pg_notify('${PAUSES_CHANNEL}', '') FROM removed`;

export function readPauses(pool: StatementPool): Promise<PauseRow[]> {
  return pool.run<PauseRow>(READ);
}

/** Adds nothing if there is a pause under any of `unless`, and tells whether it has added one. */
export async function addPause(
  pool: StatementPool,
  { names: [type, ...formerNames], caller }: Omit<PauseRow, 'since'>,
  unless: string[],
): Promise<boolean> {
  return (await pool.run({ text: ADD }, [type, formerNames, caller, unless])).length > 0;
}

/** Tells whether there was a pause under any of the names. */
export async function removePauses(pool: StatementPool, names: string[]): Promise<boolean> {
  return (await pool.run({ text: REMOVE }, [names])).length > 0;
}
