import type { Handler } from '../handlers.js';
import type { Hint, Job } from '../job.js';
import { isSuspect } from './crash-guard.js';
import type { Batch, Group } from './group.js';
import { RateLimiter } from './rate-limiter.js';

// Together these bound a lane's memory, whatever waits in the table.
const MAX_WANTED = 20_000;
const MAX_GROUPS = 2000;
const READ_AHEAD_JOBS = 20_000;
const GROUPS_PER_READ = 500;
const MAX_BATCH_BYTES = 4_000_000;

/**
 * One job type's share of the scheduler: the groups waiting to be read, and those waiting to run.
 * Each type has its own limits, so a type that hangs or floods cannot crowd another out.
 */
export class Lane {
  /** Groups in memory that count against this lane. */
  size = 0;
  running = 0;
  reading = false;
  /** Whether a hint was turned away, so that only a sweep can find its group. */
  overflowed = false;
  /** Rests in a row that outages have caused, and whether one lasts now. */
  rests = 0;
  resting = false;
  readonly limiter: RateLimiter | undefined;

  private readonly capacity: number;
  private readonly wanted = new Map<string, Hint>();
  private readonly ready: Group[] = [];
  private readonly splits: Batch[] = [];

  constructor(
    readonly handler: Handler,
    share: () => number,
  ) {
    const { rateLimit, concurrency } = handler.policy;
    this.limiter = rateLimit && new RateLimiter(rateLimit, share);
    this.capacity = Math.max(MAX_GROUPS, 2 * concurrency);
  }

  get takesHints(): boolean {
    return this.wanted.size < MAX_WANTED;
  }

  /** Groups arrive from other lanes too, as their heads change type. */
  get takesGroups(): boolean {
    return this.size < 2 * this.capacity;
  }

  get hasWork(): boolean {
    return this.ready.length > 0 || this.splits.length > 0;
  }

  /** How far to read into each group: deep when they are few. */
  get depth(): number {
    if (this.handler.policy.keep === 'latest') return 2;
    const groups = Math.min(this.capacity, this.size + this.wanted.size);
    return Math.max(2, Math.min(1000, Math.floor(READ_AHEAD_JOBS / groups)));
  }

  /** Puts a group in line to be read. A sweep, which waits for room first, insists. */
  want(id: string, hint: Hint, insist = false): void {
    if (insist || this.takesHints) this.wanted.set(id, hint);
    else if (!this.wanted.has(id)) this.overflowed = true;
  }

  /** The next groups to read, once there is room for a read's worth. */
  takeWanted(): Hint[] {
    const count = Math.min(this.wanted.size, GROUPS_PER_READ);
    if (this.size + count > this.capacity) return [];
    const hints: Hint[] = [];
    for (const [id, hint] of this.wanted) {
      if (hints.push(hint) > count) return hints.slice(0, count);
      this.wanted.delete(id);
    }
    return hints;
  }

  queue(group: Group): void {
    this.ready.push(group);
  }

  /** The parts of a failed batch go first, having had their turn already. */
  queueSplits(batches: Batch[]): void {
    this.splits.push(...batches);
  }

  /** Takes groups in turn, for a batch of at most `allowed` jobs. */
  takeBatch(allowed: number): Batch {
    const split = this.splits.shift();
    if (split) return split;

    const batch: Batch = [];
    const room = { jobs: Math.min(allowed, this.handler.policy.batch), bytes: MAX_BATCH_BYTES };
    for (const group of this.ready) {
      const head = group.jobs[0] as Job;
      const alone = group.alone || hasFailed(head);
      if (alone && batch.length > 0) break;
      batch.push({ group, jobs: this.takeJobs(group, room) });
      if (alone || room.jobs <= 0 || room.bytes <= 0) break;
    }
    this.ready.splice(0, batch.length);
    return batch;
  }

  private takeJobs({ jobs }: Group, room: { jobs: number; bytes: number }): Job[] {
    const taken: Job[] = [];
    for (const job of jobs) {
      if (job.type !== this.handler.type || (taken.length > 0 && hasFailed(job))) break;
      taken.push(job);
      room.bytes -= job.bytes;
      if (--room.jobs <= 0 || room.bytes <= 0) break;
      if (hasFailed(job) || this.handler.policy.keep === 'latest') break;
    }
    return taken;
  }
}

function hasFailed(job: Job): boolean {
  return job.attempts > 0 || isSuspect(job);
}
