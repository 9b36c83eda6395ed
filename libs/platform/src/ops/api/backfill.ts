/** How a backfill is to run. */
export interface BackfillOptions {
  /** The most rows a second. By default 2,000, or what the unfinished backfill had. */
  rate?: number;
  /** Begins with the first row, and not where an unfinished backfill was. */
  restart?: boolean;
}

/** Jobs that something has yet to work off. */
export interface Remaining {
  /** Past 10,000 it is an estimate. */
  jobs: number;
  /** How many of them wait for an operator. */
  blocked: number;
  /** Whether that is all of those that were counted. */
  isStuck: boolean;
  /** What one of them fails with, or that their type is paused. */
  error: string | null;
}

/** A topic's latest backfill, as its owner sees it. */
export interface BackfillReport {
  entity: string;
  state: 'never run' | 'running' | 'paused' | 'stopped' | 'finished';
  rate: number;
  /** The rows that it has read. */
  done: number;
  /** About how many there are, once they are counted. */
  total: number | null;
  startedAt: string | null;
  finishedAt: string | null;
  /** Why its last attempt failed. */
  error: string | null;
  /** The topic's messages in the outbox, from before the backfill finished. */
  unsent: Remaining;
}

/** What a consumer is to catch up with. It fills this in, and the caller sends it back each time. */
export interface CatchUpMark {
  /** The end of each partition at the first request. */
  ends?: number[];
  /** When it had stored all of those. */
  storedBy?: string;
  /** Whether that has been moved on once, to take in the jobs that those led to. */
  isLast?: boolean;
}

/** Asks whether a service has handled all that a topic held when it was first asked. */
export interface CatchUpRequest {
  topic: string;
  /** Dead letters are counted from then on. */
  since: string;
  mark?: CatchUpMark;
}

/** The answer of a service that consumes the topic. Any other answers null. */
export interface CatchUp {
  mark: CatchUpMark;
  /** Offsets that it has yet to read. */
  unread: number;
  unhandled: Remaining;
  /** At most 10,000 are counted. */
  dead: number;
  isDone: boolean;
}
