import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { Hint } from '../../jobs/job.js';
import {
  HINT_COLUMNS,
  IS_IT,
  MOVED_COLUMNS,
  PAYLOAD_BYTES,
  PROVENANCE_COLUMNS,
} from '../../jobs/sql/columns.js';
import { recording } from '../../jobs/sql/record-history.js';
import type { Selection } from '../api/index.js';
import { isSelected, JOB_STATE, selectionValues } from './states.js';

// Nothing replaces a message that cannot be read, and it replaces nothing.
const IS_SUCCESSOR = '(type = $7 AND group_key = ANY ($8::text[]) AND refused IS NULL)';
// Only a group's head can have failed, and the first condition finds those by index.
const SELECTED = `error IS NOT NULL AND ${isSelected(JOB_STATE, IS_SUCCESSOR)}`;

const BY_OPERATOR = { arrived: 'created_at', actor: '$6' };

// The entry has the attempts as they were, which an UPDATE cannot return.
const RETRY = `
  WITH failing AS (
    SELECT origin, queue, group_key, seq, id, type, created_at, attempts, error, ${PROVENANCE_COLUMNS}
    FROM waybill.job WHERE ${SELECTED} FOR UPDATE
  ), retried AS (
    UPDATE waybill.job SET attempts = 0, starts = 0, run_at = now(), failed_at = now(), invalid_for = NULL
    FROM failing AS it WHERE ${IS_IT}
    RETURNING job.origin, job.queue, job.group_key, job.type, job.tenant
  ), recorded AS (${recording('failing', 'retried', BY_OPERATOR)})
  SELECT ${HINT_COLUMNS} FROM retried`;

const SKIP = `
  WITH skipped AS (
    DELETE FROM waybill.job WHERE ${SELECTED} RETURNING *
  ), kept AS (
    INSERT INTO waybill.dead_job (${MOVED_COLUMNS}, cursor, refused, payload, attempts, error)
    SELECT ${MOVED_COLUMNS}, cursor, refused, ${PAYLOAD_BYTES}, attempts, error FROM skipped ORDER BY seq
  ), recorded AS (${recording('skipped', 'skipped', BY_OPERATOR)})
  SELECT ${HINT_COLUMNS} FROM skipped`;

/** Makes failing jobs due now, with all their attempts. Returns a hint for each. */
export function retryJobs(tx: EntityManager, selection: Selection, actor: string): Promise<Hint[]> {
  return libraryQuery(tx, RETRY, valuesOf(selection, actor));
}

/** Turns failing jobs into dead letters. Returns a hint for each. */
export function skipJobs(tx: EntityManager, selection: Selection, actor: string): Promise<Hint[]> {
  return libraryQuery(tx, SKIP, valuesOf(selection, actor));
}

function valuesOf(selection: Selection, actor: string): unknown[] {
  const successors = 'ids' in selection ? selection.successors : undefined;
  return [...selectionValues(selection), actor, successors?.type, successors?.groups];
}
