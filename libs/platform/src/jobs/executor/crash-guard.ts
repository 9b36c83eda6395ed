import type { StatementPool } from '../../database/library-pool.js';
import { Batcher } from '../../util/batcher.js';
import type { Job } from '../job.js';
import { recordStarts } from '../sql/record-starts.js';
import type { Batch } from './group.js';

/*
 * Jobs are not claimed, so nothing would count crashes, and one job that kills its process would
 * kill each instance in turn. So for a while after an owner has died, starts are recorded before
 * they happen. A job that was running in two crashes is a suspect, and runs with nothing beside
 * it. Only crashes in that state count against it, so its neighbours are never blamed.
 */
const SUSPECT_AFTER = 2;
export const CRASHES_ALONE = 2;

export function isSuspect(job: Job): boolean {
  return job.starts >= SUSPECT_AFTER;
}

export function killsItsProcess(job: Job): boolean {
  return job.starts >= SUSPECT_AFTER + CRASHES_ALONE;
}

export class CrashGuard {
  private readonly writer: Batcher<Job[], void>;

  constructor(pool: StatementPool) {
    this.writer = new Batcher((batches) => recordStarts(pool, batches.flat()));
  }

  watches(batch: Batch): boolean {
    return batch.some(({ group, jobs }) => group.lease.probation || jobs[0]?.starts !== 0);
  }

  recordStart(jobs: Job[]): Promise<void> {
    return this.writer.add(jobs.map((job) => ({ ...job, starts: job.starts + 1 })));
  }

  /** Takes a start back: the jobs did not finish, but the process lives. */
  recordSurvival(jobs: Job[]): Promise<void> {
    return this.writer.add(jobs);
  }
}
