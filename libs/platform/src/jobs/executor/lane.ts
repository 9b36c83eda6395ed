import { backoffDelay } from '../../util/backoff.js';
import { Fifo } from '../../util/fifo.js';
import type { Handler, Handlers } from '../handlers.js';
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

const AFTER_OUTAGE = { initialMs: 250, maxMs: 2000 };

/**
 * One job type's share of the scheduler: the groups waiting to be read, and those waiting to run.
 * Each type has its own limits, so a type that hangs or floods cannot crowd another out.
 */
export class Lane {
  private readonly capacity: number;
  private readonly runLimiter: RateLimiter | undefined;
  private readonly readLimiter: RateLimiter | undefined;
  private readonly wanted = new Map<string, Hint>();
  private readonly ready = new Fifo<Group>();
  private readonly reruns: Batch[] = [];
  /** Groups in memory that count against this lane. */
  private size = 0;
  private running = 0;
  private turnedAway = false;
  /** Rests in a row that outages have caused. */
  private rests = 0;
  private restsUntil = 0;

  constructor(
    readonly handler: Handler,
    share: () => number,
  ) {
    const { policy, gatherMs } = handler;
    this.runLimiter = policy.rateLimit && new RateLimiter(policy.rateLimit, share);
    this.readLimiter = gatherMs
      ? new RateLimiter({ jobs: 1, perMs: gatherMs }, () => 1)
      : undefined;
    this.capacity = Math.max(MAX_GROUPS, 2 * policy.concurrency);
  }

  get takesHints(): boolean {
    return this.wanted.size < MAX_WANTED;
  }

  /** Groups arrive from other lanes too, as their heads change type. */
  get takesGroups(): boolean {
    return this.size < 2 * this.capacity;
  }

  /** Whether a hint was turned away, so that only a sweep can find its group. */
  get overflowed(): boolean {
    return this.turnedAway;
  }

  /** How far to read into each group: deep when they are few. */
  get depth(): number {
    if (this.handler.policy.keep === 'latest') return 2;
    const groups = Math.min(this.capacity, this.size + this.wanted.size);
    return Math.max(2, Math.min(1000, Math.floor(READ_AHEAD_JOBS / groups)));
  }

  /** Puts a group in line to be read. A sweep, which waits for room first, insists. */
  want(id: string, { origin, queue, group, type }: Hint, insist: boolean): void {
    if (this.wanted.has(id)) return;
    // Copied, because a hint may be a whole job, whose payload must not stay in memory.
    if (insist || this.takesHints) this.wanted.set(id, { origin, queue, group, type });
    else this.turnedAway = true;
  }

  /** A sweep has begun that will find the groups whose hints were turned away so far. */
  swept(): void {
    this.turnedAway = false;
  }

  /** How long until `takeWanted` may be called. `Infinity` if that is not a matter of time. */
  millisUntilRead(): number {
    const count = Math.min(this.wanted.size, GROUPS_PER_READ);
    if (count === 0 || this.size + count > this.capacity) return Infinity;
    return this.millisUntil(count < GROUPS_PER_READ ? this.readLimiter : undefined);
  }

  /** The next groups to read, by id. */
  takeWanted(): Map<string, Hint> {
    if (this.wanted.size < GROUPS_PER_READ) this.readLimiter?.spend(1);
    const taken = new Map<string, Hint>();
    for (const [id, hint] of this.wanted) {
      this.wanted.delete(id);
      if (taken.set(id, hint).size === GROUPS_PER_READ) break;
    }
    return taken;
  }

  enter(): void {
    this.size++;
  }

  leave(): void {
    this.size--;
  }

  queue(group: Group): void {
    this.ready.push(group);
  }

  /** What is to run again goes first, having had its turn already. */
  queueRerun(batch: Batch): void {
    this.reruns.push(batch);
  }

  /** How long until `takeBatch` may be called. `Infinity` if that is not a matter of time. */
  millisUntilRun(): number {
    const hasWork = this.ready.first !== undefined || this.reruns.length > 0;
    const hasSlot = this.running < this.handler.policy.concurrency;
    return hasWork && hasSlot ? this.millisUntil(this.runLimiter) : Infinity;
  }

  /** Takes groups in turn, for one call of the handler. */
  takeBatch(): Batch {
    const rerun = this.reruns.shift();
    if (rerun) return rerun;

    const batch: Batch = [];
    const allowed = this.runLimiter?.available(performance.now()) ?? Infinity;
    const room = { jobs: Math.min(allowed, this.handler.policy.batch), bytes: MAX_BATCH_BYTES };
    for (let group; (group = this.ready.first);) {
      const alone = group.alone || hasFailed(group.jobs[0] as Job);
      if (alone && batch.length > 0) break;
      this.ready.dropFirst();
      batch.push({ group, jobs: this.takeJobs(group, room) });
      if (alone || room.jobs <= 0 || room.bytes <= 0) break;
    }
    return batch;
  }

  takeSlot(jobs: number): void {
    this.running++;
    this.runLimiter?.spend(jobs);
  }

  freeSlot(): void {
    this.running--;
  }

  /** Without a rest, a backlog would be run against an outage as fast as its jobs can fail. */
  rest(): void {
    const now = performance.now();
    if (now >= this.restsUntil) this.restsUntil = now + backoffDelay(AFTER_OUTAGE, ++this.rests);
  }

  /** Postgres has stored an outcome, so the next outage starts with a short rest. */
  recovered(): void {
    if (this.rests > 0 && performance.now() >= this.restsUntil) this.rests = 0;
  }

  private millisUntil(limiter: RateLimiter | undefined): number {
    if (this.rests === 0 && !limiter) return 0;
    const now = performance.now();
    if (now < this.restsUntil) return this.restsUntil - now;
    return limiter && limiter.available(now) < 1 ? limiter.millisUntilNext() : 0;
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

/** The lanes, each made when its type is first met. */
export class Lanes {
  readonly all: Lane[] = [];

  private readonly byType = new Map<string, Lane>();

  constructor(
    private readonly handlers: Handlers,
    /** This instance's share of the origins. */
    private readonly share: () => number,
  ) {}

  of(name: string): Lane {
    const type = this.handlers.renamed.get(name) ?? name;
    let lane = this.byType.get(type);
    if (!lane) {
      this.all.push((lane = new Lane(this.handlers.get(type), this.share)));
      this.byType.set(type, lane);
    }
    return lane;
  }
}

function hasFailed(job: Job): boolean {
  return job.attempts > 0 || job.refused || isSuspect(job);
}
