import { backoffDelay } from '../../util/backoff.js';
import { Turns } from '../../util/turns.js';
import type { Handler } from '../handlers.js';
import { NO_TENANT, type Hint, type Job } from '../job.js';
import { cutBatch, takeBatch } from './batch.js';
import type { Batch, Group } from './group.js';
import { Seats } from './seats.js';
import { Wanted } from './wanted.js';

// With the bound on what is wanted, these bound a lane's memory, whatever waits in the table.
const MAX_GROUPS = 2000;
const MIN_GROUPS = 200;
/** For all lanes together. A job counts once more for each `SMALL_JOB_BYTES`. */
const READ_AHEAD_JOBS = 20_000;
const SMALL_JOB_BYTES = 600;
const MAX_DEPTH = 1000;
const MAX_GROUPS_PER_READ = 500;

const AFTER_OUTAGE = { initialMs: 250, maxMs: 2000 };

/**
 * One job type's share of the scheduler: the groups waiting to be read, and those waiting to run.
 * Each type has its own limits, so a type that hangs or floods cannot crowd another out. In both
 * lines the tenants take turns. Without `fairBy`, all of a type's jobs are one tenant's.
 */
export class Lane {
  readonly wanted: Wanted;
  /** Since when it has had work and started none, by `performance.now()`. */
  stalledSince: number | undefined;

  private readonly seats: Seats;
  /** Tenants whose wanted groups are read even though the lane is full. */
  private readonly owed = new Set<string>();
  private readonly ready = new Turns<Group>();
  private readonly reruns: Batch[] = [];
  private running = 0;
  private weight = 1;
  private gathersSince = -Infinity;
  /** The least of the wanted groups'. */
  private patienceMs = 0;
  /** Rests in a row that outages have caused. */
  private rests = 0;
  private restsUntil = 0;

  constructor(
    readonly handler: Handler,
    onTurnedAway: () => void,
  ) {
    this.wanted = new Wanted(onTurnedAway);
    this.seats = new Seats(Math.max(MAX_GROUPS, 2 * handler.policy.concurrency));
  }

  /** Groups arrive from other lanes too, as their heads change type. */
  get takesGroups(): boolean {
    return this.seats.taken < 2 * this.seats.capacity;
  }

  get hasWork(): boolean {
    return this.ready.size > 0 || this.reruns.length > 0;
  }

  get hasSlot(): boolean {
    return this.running < this.handler.policy.concurrency;
  }

  /** The memory that it would take if it were alone, in small jobs. */
  get demand(): number {
    return this.appetite * this.weight;
  }

  /** Fits the lane to its part of what all may hold, and tells how far to read into each group. */
  depthAmong(lanes: Lane[]): number {
    const asked = lanes.reduce((sum, it) => sum + it.demand, 0);
    const share = Math.min(1, READ_AHEAD_JOBS / asked);
    const seats = Math.floor(MAX_GROUPS * share);
    this.seats.capacity = Math.max(seats, MIN_GROUPS, 2 * this.handler.policy.concurrency);
    if (this.handler.policy.keep === 'latest') return 2;
    return Math.max(2, Math.floor((this.appetite * share) / this.groups));
  }

  /** Takes a job that was just read as typical of the type's. */
  weigh({ loaded, bytes }: Job): void {
    this.weight = 1 + (loaded ? Math.floor(bytes / SMALL_JOB_BYTES) : 0);
  }

  /** Puts a group in line to be read. */
  want(id: string, hint: Hint, insist: boolean): void {
    const { patienceMs = 0 } = hint;
    this.patienceMs = this.wanted.size > 0 ? Math.min(this.patienceMs, patienceMs) : patienceMs;
    this.wanted.add(id, hint, insist);
    this.noteDebt(hint.tenant ?? NO_TENANT);
  }

  /** How long until `takeWanted` may be called. `Infinity` if that is not a matter of time. */
  millisUntilRead(): number {
    const { size } = this.wanted;
    if (size === 0 || (this.isFull && this.owed.size === 0)) return Infinity;
    const { gatherMs } = this.handler;
    if (!gatherMs || size >= this.groupsPerRead) return this.millisUntil(0);
    return this.millisUntil(this.gathersSince + Math.max(gatherMs, this.patienceMs));
  }

  /** The next groups to read, by id. */
  takeWanted(): Map<string, Hint> {
    const { wanted, owed, seats } = this;
    if (wanted.size < this.groupsPerRead) this.gathersSince = performance.now();
    const taken = new Map<string, Hint>();
    if (!this.isFull) {
      while (taken.size < this.groupsPerRead && wanted.moveTo(taken));
      if (wanted.size === 0) owed.clear();
      return taken;
    }
    const each = Math.ceil(this.groupsPerRead / owed.size);
    for (const tenant of owed) {
      owed.delete(tenant);
      let count = Math.min(each, seats.owedTo(tenant));
      while (count-- > 0 && wanted.moveTo(taken, tenant));
      if (taken.size >= this.groupsPerRead) break;
    }
    return taken;
  }

  /** Takes the waiting groups that must leave memory, now that other tenants have their seats. */
  takeSurplus(): Group[] {
    const groups: Group[] = [];
    const over = this.seats.taken - this.seats.capacity;
    if (over <= 0) return groups;
    for (const [tenant, surplus] of this.seats.surpluses()) {
      const count = Math.min(surplus, over - groups.length, this.ready.countOf(tenant));
      for (let n = 0; n < count; n++) groups.push(this.ready.takeNewestOf(tenant) as Group);
    }
    return groups;
  }

  enter({ tenant }: Group): void {
    this.seats.take(tenant);
  }

  leave({ tenant }: Group): void {
    this.seats.leave(tenant);
    this.noteDebt(tenant);
  }

  queue(group: Group): void {
    this.ready.push(group.tenant, group);
  }

  /** What is to run again goes first, having had its turn already. */
  queueRerun(batch: Batch): void {
    this.reruns.push(batch);
  }

  /** How long until `takeBatch` may be called. `Infinity` if that is not a matter of time. */
  millisUntilRun(): number {
    return this.hasWork && this.hasSlot ? this.millisUntil(0) : Infinity;
  }

  /** The work for one call of the handler, with at most `allowed` jobs. */
  takeBatch(allowed = Infinity): Batch {
    this.stalledSince = undefined;
    const rerun = this.reruns.shift();
    if (!rerun) return takeBatch(this.ready, this.handler, allowed);
    const [now, later] = cutBatch(rerun, allowed);
    if (later.length > 0) this.reruns.unshift(later);
    return now;
  }

  takeSlot(): void {
    this.running++;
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

  /** A small part of the seats, or the lane would read only when nearly empty. */
  private get groupsPerRead(): number {
    return Math.min(MAX_GROUPS_PER_READ, this.seats.capacity >> 2);
  }

  private get groups(): number {
    return Math.min(this.seats.capacity, this.seats.taken + this.wanted.size);
  }

  /** How many jobs it would read ahead if it were alone. */
  private get appetite(): number {
    return Math.min(READ_AHEAD_JOBS, this.groups * MAX_DEPTH);
  }

  private get isFull(): boolean {
    return this.seats.taken + Math.min(this.wanted.size, this.groupsPerRead) > this.seats.capacity;
  }

  private noteDebt(tenant: string): void {
    if (this.wanted.countOf(tenant) > 0 && this.seats.owedTo(tenant) > 0) this.owed.add(tenant);
  }

  private millisUntil(moment: number): number {
    if (this.rests === 0 && moment === 0) return 0;
    return Math.max(0, Math.max(moment, this.restsUntil) - performance.now());
  }
}
