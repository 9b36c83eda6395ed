import type { Selection } from '../api/index.js';

/** The state of a row of `waybill.job`. The index `job_kind` has the same expression. */
export const JOB_STATE = `
  CASE WHEN error IS NULL THEN 'waiting' WHEN run_at = 'infinity' THEN 'blocked' ELSE 'retrying' END`;

/** True for the rows that `selectionValues` names, given the SQL for a row's state and for one that counts as listed. */
export function isSelected(state: string, standsIn = 'false'): string {
  return `($1::uuid[] IS NULL OR id = ANY ($1) OR ${standsIn}) AND ($2::text[] IS NULL OR error = ANY ($2))
    AND ($3::text IS NULL OR type = $3) AND ($4::text IS NULL OR ${state} = $4)
    AND ($5::text IS NULL OR waybill.kind_of_error(type, error) = waybill.kind_of_error(type, $5))`;
}

export function selectionValues(selection: Selection): unknown[] {
  const values = valuesOf(selection);
  // As with `{ error: undefined }` from code, which would otherwise select every job.
  if (values.some((it) => it !== null && it !== undefined)) return values;
  throw new TypeError('Select jobs by an "id", by "ids" or by an "error"');
}

function valuesOf(selection: Selection): unknown[] {
  if ('id' in selection) return [[selection.id], null, null, null, null];
  if ('ids' in selection) return [selection.ids, selection.errors, null, null, selection.like];
  const { error, type, state } = selection;
  return [null, typeof error === 'string' ? [error] : null, type, state, null];
}
