import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { Hint } from '../../jobs/job.js';
import { HINT_COLUMNS, MOVED_COLUMNS, PAYLOAD_BYTES } from '../../jobs/sql/columns.js';
import type { Selection } from '../api/index.js';
import { isSelected, JOB_STATE, selectionValues } from './states.js';

// Only a group's head can have failed, and the first condition finds those by index.
const SELECTED = `error IS NOT NULL AND ${isSelected(JOB_STATE)}`;

const RETRY = `
  WITH retried AS (
    UPDATE waybill.job SET attempts = 0, starts = 0, run_at = now(), failed_at = now(), invalid_for = NULL
    WHERE ${SELECTED}
    RETURNING origin, queue, group_key, type, tenant
  )
  SELECT ${HINT_COLUMNS} FROM retried`;

const SKIP = `
  WITH skipped AS (
    DELETE FROM waybill.job WHERE ${SELECTED} RETURNING *
  ), kept AS (
    INSERT INTO waybill.dead_job (${MOVED_COLUMNS}, refused, payload, attempts, error)
    SELECT ${MOVED_COLUMNS}, refused, ${PAYLOAD_BYTES}, attempts, error FROM skipped ORDER BY seq
  )
  SELECT ${HINT_COLUMNS} FROM skipped`;

/** Makes failing jobs due now, with all their attempts. Returns a hint for each. */
export function retryJobs(tx: EntityManager, selection: Selection): Promise<Hint[]> {
  return libraryQuery(tx, RETRY, selectionValues(selection));
}

/** Turns failing jobs into dead letters. Returns a hint for each. */
export function skipJobs(tx: EntityManager, selection: Selection): Promise<Hint[]> {
  return libraryQuery(tx, SKIP, selectionValues(selection));
}
