import type { Selection } from '../api/index.js';
import { patternOf } from './error-pattern.js';

/** The state of a row of `waybill.job`. */
export const JOB_STATE = `
  CASE WHEN error IS NULL THEN 'waiting' WHEN run_at = 'infinity' THEN 'blocked' ELSE 'retrying' END`;

/** True for the rows that `selectionValues` names, given the SQL for a row's state. */
export function isSelected(state: string): string {
  return `($1::uuid[] IS NULL OR id = ANY ($1)) AND ($2::text IS NULL OR error = $2)
    AND ($3::text IS NULL OR type = $3) AND ($4::text IS NULL OR ${state} = $4)
    AND ($5::text IS NULL OR ${patternOf('error')} = ${patternOf('$5::text')})`;
}

export function selectionValues(selection: Selection): unknown[] {
  const values = valuesOf(selection);
  // As with `{ error: undefined }` from code, which would otherwise select every job.
  if (values.some((it) => it !== null && it !== undefined)) return values;
  throw new TypeError('Select jobs by an "id", by "ids" or by an "error"');
}

function valuesOf(selection: Selection): unknown[] {
  if ('id' in selection) return [[selection.id], null, null, null, null];
  if ('ids' in selection) return [selection.ids, null, null, null, selection.like ?? null];
  return [null, selection.error, selection.type ?? null, selection.state ?? null, null];
}
