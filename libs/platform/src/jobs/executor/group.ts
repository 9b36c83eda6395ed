import type { GroupRef, Job } from '../job.js';
import type { Lease } from '../leases/lease-keeper.js';

/** A group that is in memory, as all but `Groups` see it. */
export interface Group extends Readonly<GroupRef> {
  readonly id: string;
  readonly lease: Lease;
  readonly epoch: string;
  /** It has no job with a lower `seq`. */
  readonly floor: number;
  /** Whose turn it takes: its head's, once that is read. */
  readonly tenant: string;
  /** Read ahead, from the head on. */
  readonly jobs: readonly Job[];
  /** Whether the table may hold jobs that `jobs` does not. */
  readonly more: boolean;
  /** Set once it has failed in a batch, so that it spoils no other. */
  readonly alone: boolean;
}

/** The first jobs of a group, taken for one call of a handler. */
export interface Slice {
  readonly group: Group;
  readonly jobs: Job[];
  /** How many times in a row its batch has run again after a conflict. */
  readonly reruns?: number;
  /** Whether it must have a commit of its own, whatever its policy says. */
  readonly unshared?: boolean;
}

/** What one call of a handler covers. */
export type Batch = Slice[];

export function jobsOf(batch: Batch): Job[] {
  if (batch.length === 1) return (batch[0] as Slice).jobs;
  // Not flatMap, which is several times slower.
  const jobs: Job[] = [];
  for (const slice of batch) for (const job of slice.jobs) jobs.push(job);
  return jobs;
}
