import type { FailedState } from './index.js';

/** Asks for a page of failures. */
export interface FailurePageRequest {
  /** Text that the error, the type or the key must hold, in any case. */
  filter?: string;
  /** For each state, the `cursor` of the last set on the page before. */
  before?: Partial<Record<FailedState, string>>;
}

/** The jobs of one type and state whose errors are alike. `error` is that of the newest. */
export interface AlikeSet {
  state: FailedState;
  type: string;
  error: string;
  /** How many jobs it holds. */
  jobs: number;
  /** Not all its jobs were read, so `jobs`, `errors` and `since` tell only of the newest. */
  capped: boolean;
  since: string;
  /** Stays the same while jobs come and go. */
  key: string;
  /** How many different errors it holds. */
  errors: number;
  /** When its newest job first failed, or died. */
  latest: string;
  /** Sorts as `latest` does, also among the sets of other services. */
  cursor: string;
}

/** The next 25 sets of each state, newest first. */
export interface FailurePage {
  sets: AlikeSet[];
  /** How many sets of each state come after these. */
  older: Partial<Record<FailedState, number>>;
  /** The states that have more than 2,000 sets, so that some older ones are missing. */
  crowded: FailedState[];
  /** The filter ran out of time, so older jobs that hold it may be missing. */
  cutShort: boolean;
}

/** Asks for the jobs of the set whose error is `like` this one, under the page's filter. */
export interface SetRequest {
  state: FailedState;
  type: string;
  like: string;
  filter?: string;
  limit: number;
  /** How many of the newest to pass over. A listing takes none. */
  offset?: number;
}

/** The jobs that an action on a set would take, the oldest first. */
export interface Listing {
  /** Every error that they have. */
  errors: string[];
  /** `error` is a place in `errors`. */
  jobs: { id: string; group: string; error: number }[];
  /** The set may have newer jobs than these. */
  more: boolean;
}
