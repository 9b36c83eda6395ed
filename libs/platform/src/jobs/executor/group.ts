import type { GroupRef, Job } from '../job.js';
import type { Lease } from '../leases/lease-keeper.js';

/** A group that the scheduler has in memory. It is in one place at a time: read, queued or run. */
export interface Group extends GroupRef {
  readonly id: string;
  readonly lease: Lease;
  readonly epoch: string;
  /** The type of the lane that it counts against. */
  type: string;
  /** Read ahead, from the head on. */
  jobs: Job[];
  /** Whether the table may hold jobs that `jobs` does not. */
  more: boolean;
  /** Whether `jobs` may hold one that the table does not. */
  stale: boolean;
  /** Set once it has failed in a batch, so that it spoils no other. */
  alone: boolean;
}

/** The first jobs of a group, taken for one call of a handler. */
export interface Slice {
  group: Group;
  jobs: Job[];
  /** How many times in a row its batch has run again after a conflict. */
  reruns?: number;
}

/** What one call of a handler covers. */
export type Batch = Slice[];

export function jobsOf(batch: Batch): Job[] {
  return batch.length === 1 ? (batch[0] as Slice).jobs : batch.flatMap((slice) => slice.jobs);
}

/** The smaller batches to try after `batch`, of more than one job, has failed. */
export function splitBatch(batch: Batch, timedOut: boolean): Batch[] {
  for (const slice of batch) slice.reruns = 0;
  const [only] = batch;
  if (only && batch.length === 1) {
    only.group.alone = true;
    const jobs = only.jobs.slice(0, timedOut ? 1 : only.jobs.length >> 1);
    return [[{ group: only.group, jobs }]];
  }
  // Halving after a timeout would make the innocent sit through another at every step.
  if (timedOut) return batch.map((slice) => [slice]);
  return [batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1)];
}
