import type { StatementPool } from '../../database/statement-pool.js';
import { Batcher } from '../../util/batcher.js';
import type { Handler } from '../handlers.js';
import type { Job } from '../job.js';
import { recordStarts, takeBackStarts } from '../sql/record-starts.js';
import { jobsOf, type Batch } from './group.js';

/*
 * Jobs are not claimed, so nothing would count crashes, and one job that kills its process would
 * kill each instance in turn. So for a while after an owner has died, starts are recorded before
 * they happen. A job that was running in two crashes is a suspect, and runs with nothing beside
 * it. Only crashes in that state count against it, so its neighbours are never blamed. To
 * block the event loop until the leases are lost counts as a crash.
 */
const SUSPECT_AFTER = 2;
export const CRASHES_ALONE = 2;

export function isSuspect(job: Job): boolean {
  return job.starts >= SUSPECT_AFTER;
}

/** A lane gives a suspect a batch of its own. */
export function holdsSuspect([first]: Batch): boolean {
  return first?.jobs[0] !== undefined && isSuspect(first.jobs[0]);
}

export function killsItsProcess(job: Job): boolean {
  return job.starts >= SUSPECT_AFTER + CRASHES_ALONE;
}

export class CrashGuard {
  private readonly starts: Batcher<Job[], void>;
  private readonly survivals: Batcher<Job[], void>;
  /** By `seq`, the count that this process stored for jobs whose outcome it has not stored. */
  private readonly unsettled = new Map<string, number>();

  constructor(pool: StatementPool) {
    this.starts = new Batcher((batches) => recordStarts(pool, batches.flat()));
    this.survivals = new Batcher((batches) => takeBackStarts(pool, batches.flat()));
  }

  watches(handler: Handler, batch: Batch): boolean {
    if (handler.builtIn) return false;
    return batch.some(({ group, jobs }) => group.lease.probation || jobs[0]?.starts !== 0);
  }

  /** A start of this process's own was cut short by an outage of Postgres, and not by a crash. */
  discountOwnStarts(jobs: Job[]): void {
    for (const job of jobs) if (this.unsettled.get(job.seq) === job.starts) job.starts--;
  }

  recordStart(jobs: Job[]): Promise<void> {
    const started = jobs.map((job) => ({ ...job, starts: job.starts + 1 }));
    for (const { seq, starts } of started) this.unsettled.set(seq, starts);
    return this.starts.add(started);
  }

  /** Called once the jobs' outcome is stored. */
  settle(batch: Batch): void {
    if (this.unsettled.size > 0) for (const { seq } of jobsOf(batch)) this.unsettled.delete(seq);
  }

  /** Forgets every crash that the jobs were caught in. */
  clear(jobs: Job[]): Promise<void> {
    return this.starts.add(jobs.map((job) => ({ ...job, starts: 0 })));
  }

  /** Takes a start back: the jobs did not finish, but the process lives. */
  recordSurvival(jobs: Job[]): Promise<void> {
    return this.survivals.add(jobs);
  }
}
