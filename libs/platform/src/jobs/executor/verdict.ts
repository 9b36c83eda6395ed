import { POOL_TIMEOUT } from '../../database/connection-pool.js';
import { backoffDelay } from '../../util/backoff.js';
import { describeError } from '../../util/errors.js';
import { PermanentError, RetryLater, UnreadableMessageError } from '../errors.js';
import type { Job } from '../job.js';
import type { ResolvedPolicy } from '../policy.js';
import type { Failure } from '../sql/fail-jobs.js';

export type Outcome =
  'done' | 'retried' | 'postponed' | 'conflict' | 'blocked' | 'dead' | 'split' | 'lost';

/** What the policy makes of one job's error. */
export function judge(job: Job, thrown: unknown, policy: ResolvedPolicy): Failure {
  const error = explain(describeError(thrown));
  if (thrown instanceof RetryLater)
    return { job, error, attempts: job.attempts, next: thrown.delayMs };

  const attempts = job.attempts + 1;
  if (thrown instanceof UnreadableMessageError) return { job, error, attempts, next: 'skip' };
  const exhausted = thrown instanceof PermanentError || attempts >= policy.attempts;
  const next = exhausted ? policy.whenExhausted : backoffDelay(policy.backoff, attempts);
  return { job, error, attempts, next };
}

export function outcomeOf({ job, attempts, next }: Failure): Outcome {
  if (next === 'block') return 'blocked';
  if (next === 'skip') return 'dead';
  return attempts === job.attempts ? 'postponed' : 'retried';
}

/** Errors of pg and TypeORM whose own words point away from the cause. */
const CAUSES: [symptom: string, cause: string][] = [
  [
    POOL_TIMEOUT,
    'No database connection came free. Query through the transaction, or raise DATABASE_POOL_SIZE',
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
