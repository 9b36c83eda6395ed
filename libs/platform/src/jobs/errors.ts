import { delayMillis, type Delay } from '../util/duration.js';

/**
 * Throw it when no retry can help. The policy's `whenExhausted` applies at once.
 *
 * @example
 * if (response.status === 404) throw new PermanentError('The bank has no such account');
 */
export class PermanentError extends Error {
  override readonly name: string = 'PermanentError';
}

/**
 * Throw it to wait without using an attempt. The group waits too, and so does a whole batch, so
 * never wait for a later job of the same group.
 *
 * @example
 * if (response.status === 429) throw new RetryLater('30s', 'The bank is busy');
 */
export class RetryLater extends Error {
  override readonly name = 'RetryLater';
  /** How long the job waits, in milliseconds. */
  readonly delayMs: number;

  constructor(delay: Delay, reason = 'The handler asked to wait') {
    super(reason);
    this.delayMs = delayMillis(delay);
  }
}

/** A message that this release cannot read. The policy's `whenInvalid` applies at once. */
export class InvalidMessageError extends PermanentError {
  override readonly name: string = 'InvalidMessageError';
}

/** A message that has no place to hold. It becomes a dead letter whatever the policy says. */
export class UndeliverableError extends PermanentError {
  override readonly name: string = 'UndeliverableError';
}

export class JobTimeoutError extends Error {
  override readonly name = 'JobTimeoutError';
}

/** The job is no longer this instance's to finish. That is not a failure of the job. */
export class JobLostError extends Error {
  override readonly name: string = 'JobLostError';
}

/** The job has committed a checkpoint, and its next call goes on from there. */
export class StoppedAtCheckpoint extends JobLostError {
  override readonly name = 'StoppedAtCheckpoint';

  constructor() {
    super('The checkpoint is stored. The job stops here, and will go on from it');
  }
}

/** From one of the library's batch handlers: `cause` befell only `groups`, and the rest are done. */
export class PartlyDone extends Error {
  override readonly name = 'PartlyDone';

  constructor(
    readonly groups: ReadonlySet<string>,
    cause: unknown,
  ) {
    super('A part of the batch failed', { cause });
  }
}
