import { POOL_TIMEOUT } from '../../database/internals/connection-pool.js';
import { backoffDelay } from '../../util/backoff.js';
import { describeError } from '../../util/errors.js';
import { InvalidMessageError, PermanentError, RetryLater, UndeliverableError } from '../errors.js';
import type { Job } from '../job.js';
import type { ResolvedPolicy } from '../policy.js';
import type { Failure } from '../sql/fail-jobs.js';
import type { Batch } from './group.js';

/** What became of a run's batch, or of a part of it. Nothing of it is applied yet. */
export type Outcome =
  // The jobs ended in the handler's transaction.
  | { kind: 'committed'; batch: Batch }
  // The handler succeeded with no transaction, so the jobs are still to be ended.
  | { kind: 'handled'; batch: Batch }
  // The head of each group waits, blocks it or becomes a dead letter.
  | { kind: 'failed'; batch: Batch; verdicts: Verdict[]; error: unknown; isOutage: boolean }
  // The groups run again as `parts`, from memory, and use no attempt.
  | { kind: 'rerun'; batch: Batch; parts: Batch[]; cause: RerunCause }
  // The jobs are no longer this instance's to end.
  | { kind: 'lost'; batch: Batch }
  // The table no longer holds what was read.
  | { kind: 'changed'; batch: Batch }
  // The library itself failed, by an outage or a bug.
  | { kind: 'broken'; batch: Batch; error: unknown };

export type RerunCause = 'split' | 'conflict' | 'unshared' | 'stalled';

/** What the policy makes of one job's error. */
export interface Verdict extends Failure {
  result: 'retried' | 'postponed' | 'blocked' | 'dead';
}

export function judge(job: Job, thrown: unknown, policy: ResolvedPolicy): Verdict {
  const error = explain(describeError(thrown));
  if (thrown instanceof RetryLater) {
    return { job, error, attempts: job.attempts, next: thrown.delayMs, result: 'postponed' };
  }
  const attempts = job.attempts + 1;
  if (!(thrown instanceof PermanentError) && attempts < policy.attempts) {
    return {
      job,
      error,
      attempts,
      next: backoffDelay(policy.backoff, attempts),
      result: 'retried',
    };
  }
  const isInvalid = thrown instanceof InvalidMessageError;
  const byPolicy = isInvalid ? policy.whenInvalid : policy.whenExhausted;
  const next = thrown instanceof UndeliverableError ? 'skip' : byPolicy;
  return { job, error, attempts, next, isInvalid, result: next === 'skip' ? 'dead' : 'blocked' };
}

/** The smaller batches to try after `batch`, of more than one job, has failed. */
export function split(failed: Batch, timedOut: boolean): Batch[] {
  const batch = failed.map(({ group, jobs }) => ({ group, jobs }));
  const [only] = batch;
  if (only && batch.length === 1) {
    return [
      [{ group: only.group, jobs: only.jobs.slice(0, timedOut ? 1 : only.jobs.length >> 1) }],
    ];
  }
  // Halving after a timeout would make the innocent sit through another at every step.
  if (timedOut) return batch.map((slice) => [slice]);
  return [batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1)];
}

/** Errors of pg and TypeORM whose own words point away from the cause. */
const CAUSES: [symptom: string, cause: string][] = [
  [
    POOL_TIMEOUT,
    'No database connection came free, because this call holds them all. Use fewer at once, or raise DATABASE_POOL_SIZE',
  ],
  [
    'current transaction is aborted',
    'An SQL error was caught inside the transaction. Let it through, or use a nested transaction',
  ],
  [
    'Query runner already released',
    'The connection closed, as it does when a transaction idles past DATABASE_IDLE_TRANSACTION_TIMEOUT',
  ],
];

function explain(error: string): string {
  const known = CAUSES.find(([symptom]) => error.includes(symptom));
  return known ? `${known[1]} (${error})` : error;
}
