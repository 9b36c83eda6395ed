import { expect, test } from 'vitest';
import { InvalidMessageError, PermanentError, RetryLater, UndeliverableError } from '../errors.js';
import type { Job } from '../job.js';
import { resolvePolicy } from '../policy.js';
import { judge } from './outcome.js';

test.for([
  [new Error('early'), 1, 'block', 2, 'retried'],
  [new Error('last'), 2, 'block', 3, 'blocked'],
  [new Error('last'), 2, 'skip', 3, 'dead'],
  [new PermanentError('never'), 0, 'block', 1, 'blocked'],
  [new PermanentError('never'), 0, 'skip', 1, 'dead'],
  [new InvalidMessageError('garbage'), 0, 'skip', 1, 'blocked'],
  [new UndeliverableError('too early'), 0, 'block', 1, 'dead'],
  [new RetryLater('5s'), 2, 'skip', 2, 'postponed'],
] as const)(
  '%s after %d of 3 attempts, with %s',
  ([error, used, whenExhausted, attempts, outcome]) => {
    const policy = resolvePolicy('A.b', { attempts: 3, whenExhausted }, false);
    const failure = judge({ attempts: used } as Job, error, policy);
    expect(failure).toMatchObject({ attempts, error: error.message });
    expect(failure.result).toBe(outcome);
  },
);
