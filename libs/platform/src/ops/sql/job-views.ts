import type { JobState } from '../api/index.js';
import { PAYLOAD_BYTES } from '../../jobs/sql/columns.js';
import { JOB_STATE } from './states.js';

const CURSOR_SHOWN = 500;

/** The columns of a `JobSummary`, from any of the views below. */
export const SUMMARY = `id, state, type, queue, group_key AS "group", attempts, error,
  to_json(since) AS since, to_json(run_at) AS "runAt",
  CASE WHEN cursor IS NOT NULL THEN json_build_object(
    'cursor', left(cursor, ${CURSOR_SHOWN}), 'checkpoints', checkpoints, 'at', checkpointed_at
  ) END AS progress`;

const SHARED = 'seq, id, origin, queue, group_key, type, tenant, meta';
const NO_CHECKPOINTS = 'NULL::int AS checkpoints, NULL::timestamptz AS checkpointed_at';

// The three tables that hold jobs, under the same column names.

export const QUEUED = `
  SELECT ${SHARED}, ${JOB_STATE} AS state, attempts, error,
    coalesce(failing_since, created_at) AS since,
    nullif(run_at, 'infinity') AS run_at, ${PAYLOAD_BYTES} AS payload,
    cursor, checkpoints, checkpointed_at
  FROM waybill.job`;

/** The part of `QUEUED` that has an index of its own, however many jobs wait behind it. */
export const FAILING = `${QUEUED} WHERE error IS NOT NULL`;

export const DELAYED = `
  SELECT ${SHARED}, 'delayed' AS state, 0 AS attempts, NULL AS error, NULL::timestamptz AS since,
    due_at AS run_at, convert_to(payload, 'UTF8') AS payload, NULL AS cursor, ${NO_CHECKPOINTS}
  FROM waybill.delayed_job`;

export const DEAD = `
  SELECT ${SHARED}, 'dead' AS state, attempts, error, died_at AS since,
    NULL::timestamptz AS run_at, payload, cursor, ${NO_CHECKPOINTS}
  FROM waybill.dead_job`;

/** A view that is read again and again looks at no more jobs than this, of one set or one list. */
export const MOST_READ = 10_000;

/** Where each state's jobs are, and an order in which an index gives the first few at once. */
export const BY_STATE: Record<JobState, { view: string; order: string }> = {
  blocked: { view: FAILING, order: 'seq' },
  retrying: { view: FAILING, order: 'seq' },
  dead: { view: DEAD, order: 'seq DESC' },
  waiting: { view: QUEUED, order: 'origin, queue, group_key, seq' },
  delayed: { view: DELAYED, order: 'run_at, seq' },
};
