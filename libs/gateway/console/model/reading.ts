import type { Fact } from './known.js';

/** A request that failed. */
export class ApiError extends Error {
  constructor(
    message: string,
    /** The HTTP status, if the gateway answered at all. */
    readonly status: number | 'timeout' | 'unreachable',
  ) {
    super(message);
  }

  get refusesToken(): boolean {
    return this.status === 401 || this.status === 403;
  }

  /** Whoever answered is up, but cannot read the keys that tokens are checked with. */
  get lacksKeys(): boolean {
    return this.status === 503 && this.message.includes('key server');
  }
}

/** How a request that is repeated has fared. It is empty until the first one ends. */
export interface Reading<T> {
  /** The last answer, which an error does not erase. */
  last?: Fact<T>;
  /** Why the latest request failed. */
  error?: ApiError;
  /** When the latest request was sent. */
  askedAt?: number;
  /** When the present run of answers, or of errors, began. */
  since?: number;
}

/** Takes in the end of a request. */
export function afterRequest<T>(
  before: Reading<T>,
  outcome: { value: T } | { error: ApiError },
  askedAt: number,
  now: number,
): Reading<T> {
  const failed = 'error' in outcome;
  const since = failed === Boolean(before.error) ? (before.since ?? now) : now;
  return failed
    ? { last: before.last, error: outcome.error, askedAt, since }
    : { last: { value: outcome.value, at: now }, askedAt, since };
}
