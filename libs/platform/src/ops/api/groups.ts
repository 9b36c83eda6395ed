import type { JobSummary } from './index.js';

/** How many jobs a list has. With `capped`, it has more than `length`. */
export interface ListSize {
  length: number;
  capped?: boolean;
}

/** All that one service holds for a group. Each list has its first 10 jobs. */
export interface GroupReport {
  origin: number;
  /** The instance that owns the group's origin, if one does. */
  owner: string | null;
  /** Each with its jobs in order. */
  queues: (ListSize & { queue: string; jobs: JobSummary[] })[];
  /** The soonest first. */
  delayed: JobSummary[];
  /** The newest first. */
  dead: JobSummary[];
  /** The sizes of those two lists. */
  totals: { delayed: ListSize; dead: ListSize };
}

/** One of the lists of a `GroupReport`. */
export type GroupList = { queue: string } | { state: 'delayed' | 'dead' };

/** Asks for the 10 jobs that come after the first `offset` of a list. */
export type GroupJobsRequest = GroupList & { key: string; offset: number };
