import type { EntityManager, QueryRunner } from 'typeorm';
import { connectionOf, type Connection } from '../database/internals/connection.js';
import type { Statement } from '../database/statement-pool.js';
import { STOCK_TYPES } from '../database/internals/stock-types.js';
import { Level } from '../execution/level.js';
import { groupRef } from '../jobs/job.js';
import { groupColumns } from '../jobs/sql/columns.js';
import type { ProcessDefinition } from './define-process.js';

// A process's steps are jobs of one group, which run one at a time. So its row needs no lock.

/** `starting` lasts from `Processes.start` until the first step. */
export type ProcessStatus = 'starting' | 'running' | 'ended';

/** What a step reads of its process, and writes back. */
export interface ProcessRow {
  status: ProcessStatus;
  /** JSON. */
  state: string;
  /** How many early messages its start let in. It is 0 again once the group has caught up with them. */
  kept: number;
}

/** Which process, and the transaction to find it in. */
export interface ProcessRef {
  process: ProcessDefinition;
  id: string;
  tx: EntityManager;
  /**
   * The transaction's, taken before the step. A step can outlive its transaction, and `tx` would then
   * give it a new connection, on which its state would commit by itself. This one is closed by then.
   */
  connection: Connection;
}

/** Call it before the step, for the reason that `connection` gives. */
export async function refOf(
  tx: EntityManager,
  process: ProcessDefinition,
  id: string,
): Promise<ProcessRef> {
  return { process, id, tx, connection: await connectionOf(tx.queryRunner as QueryRunner) };
}

const READ = {
  name: 'read process',
  text: 'SELECT status, state, kept FROM waybill.read_process($1, $2, $3)',
};

const INSERT = {
  name: 'insert process',
  text: `
    INSERT INTO waybill.process (origin, group_key, name, status, state, kept, ended_at)
    VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $4 = 'ended' THEN clock_timestamp() END)
    ON CONFLICT DO NOTHING RETURNING 1`,
};

const SAVE = { name: 'save process', text: 'SELECT waybill.save_process($1, $2, $3, $4, $5, $6)' };

const RELEASE_EARLY = {
  name: 'release early',
  text: 'SELECT waybill.release_early($1, $2, $3, $4) AS moved',
};

// They are near the tail. It has no name, so that no plan from when the table was small is kept.
const HAS_KEPT = {
  text: `
    SELECT FROM waybill.job
    WHERE (origin, group_key, queue) = ($1, $2, $3) AND waited = 'kept'
    ORDER BY seq DESC LIMIT 1`,
};

// All as text, since the app may have parsers of its own.
const READ_MANY = `
  SELECT status, state, to_json(started_at) #>> '{}' AS "startedAt", to_json(ended_at) #>> '{}' AS "endedAt"
  FROM unnest($1::smallint[], $2::text[], $3::text[]) WITH ORDINALITY AS it (origin, queue, group_key, n)
  LEFT JOIN LATERAL waybill.read_process(it.origin, it.group_key, $4) ON true ORDER BY n`;

/** Undefined if the process has not started, or is forgotten. */
export async function readRow(ref: ProcessRef): Promise<ProcessRow | undefined> {
  return (await query<ProcessRow>(ref, READ, keyOf(ref)))[0];
}

/** False if the process exists already. */
export async function insertRow(ref: ProcessRef, row: ProcessRow): Promise<boolean> {
  return (await query(ref, INSERT, valuesOf(ref, row))).length > 0;
}

/** It travels with the COMMIT, at no round trip. */
export async function saveRow(ref: ProcessRef, row: ProcessRow): Promise<void> {
  await turnOf(ref);
  ref.connection.defer(SAVE, valuesOf(ref, row).map(String));
}

/** Moves the messages that came before the start to the tail of the group. Returns their number. */
export async function releaseEarly(ref: ProcessRef, startingJobId: string): Promise<number> {
  const [origin, group] = keyOf(ref);
  const values = [origin, group, ref.process.queue, startingJobId];
  return (await query<{ moved: number }>(ref, RELEASE_EARLY, values))[0]?.moved ?? 0;
}

/** Whether the group holds a job that is marked `kept`. */
export async function hasKept(ref: ProcessRef): Promise<boolean> {
  const [origin, group] = keyOf(ref);
  return (await query(ref, HAS_KEPT, [origin, group, ref.process.queue])).length > 0;
}

type DatedRow = Omit<ProcessRow, 'kept'> & { startedAt: string; endedAt: string | null };

/** In the order of `ids`. */
export async function readRows(
  manager: EntityManager,
  { name, queue }: ProcessDefinition,
  ids: readonly string[],
): Promise<(DatedRow | undefined)[]> {
  const values = [...groupColumns(ids.map((id) => groupRef(queue, id))), name];
  const rows = await manager.query<(DatedRow | { status: null })[]>(READ_MANY, values);
  return rows.map((row) => (row.status === null ? undefined : row));
}

async function query<Row extends object>(
  ref: ProcessRef,
  statement: Statement,
  values: unknown[],
): Promise<Row[]> {
  await turnOf(ref);
  return (await ref.connection.query<Row>({ ...statement, values, types: STOCK_TYPES })).rows;
}

/** A nested transaction that is open beside the statement would take it for its own. */
function turnOf({ tx }: ProcessRef): Promise<void> | undefined {
  return Level.of(tx.queryRunner as QueryRunner)?.turn();
}

function keyOf({ process, id }: ProcessRef): [origin: number, group: string, name: string] {
  const { origin, group } = groupRef(process.queue, id);
  return [origin, group, process.name];
}

function valuesOf(ref: ProcessRef, { status, state, kept }: ProcessRow): (string | number)[] {
  return [...keyOf(ref), status, state, kept];
}
