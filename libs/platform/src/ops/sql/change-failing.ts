import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { Hint } from '../../jobs/job.js';
import { HINT_COLUMNS, NEW_JOB_COLUMNS } from '../../jobs/sql/columns.js';
import type { Selection } from '../api/index.js';
import { isSelected, JOB_STATE, selectionValues } from './states.js';

// Only a group's head can have failed, and the first condition finds those by index.
const SELECTED = `error IS NOT NULL AND ${isSelected(JOB_STATE)}`;

const RETRY = `
  WITH retried AS (
    UPDATE waybill.job SET attempts = 0, starts = 0, run_at = now() WHERE ${SELECTED}
    RETURNING origin, queue, group_key, type
  )
  SELECT ${HINT_COLUMNS} FROM retried`;

// A dead letter with no attempt is one that was refused on arrival, and this job has run.
const SKIP = `
  WITH skipped AS (
    DELETE FROM waybill.job WHERE ${SELECTED} RETURNING *
  ), kept AS (
    INSERT INTO waybill.dead_job (${NEW_JOB_COLUMNS}, attempts, error)
    SELECT origin, queue, group_key, id, type, meta, convert_to(payload, 'UTF8'),
      greatest(attempts, 1), error
    FROM skipped ORDER BY seq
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
