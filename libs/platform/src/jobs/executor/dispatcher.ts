import { settlesWithin } from '../../util/promises.js';
import { JobLostError } from '../errors.js';
import type { Lease } from '../leases/lease-keeper.js';
import { isSuspect } from './crash-guard.js';
import type { Batch, Group } from './group.js';
import type { Lane } from './lane.js';
import type { Run, Runner } from './runner.js';

/** How long a handover waits for outcomes to be stored. The fence makes it safe to go on. */
const STORE_OUTCOME_MS = 1000;

export interface DispatchHooks {
  mayRun(group: Group): boolean;
  /** Takes back a group that is no longer queued or running. */
  place(group: Group): void;
  wake(): void;
  onDatabaseError(error: unknown): void;
}

/** Decides which batches start now: by free slots, by rate limit, and a suspect only alone. */
export class Dispatcher {
  private readonly runs = new Map<Run, Promise<void>>();
  /** While there are any, nothing else starts. The first runs once all else has ended. */
  private readonly suspects: { lane: Lane; batch: Batch }[] = [];
  private readonly throttled = new Set<Lane>();
  private suspectRunning = false;

  constructor(
    private readonly runner: Runner,
    private readonly hooks: DispatchHooks,
  ) {}

  dispatch(lane: Lane): void {
    const { concurrency } = lane.handler.policy;
    while (lane.hasWork && lane.running < concurrency && !this.isolating()) {
      const allowed = lane.limiter?.available(performance.now()) ?? Infinity;
      if (allowed < 1) return this.throttle(lane);
      const batch = lane.takeBatch(allowed);
      const head = batch[0]?.jobs[0];
      if (head && isSuspect(head)) this.suspects.push({ lane, batch });
      else this.start(lane, batch);
    }
    while (this.runs.size === 0 && this.suspects[0]) {
      const suspect = this.suspects[0];
      this.suspects.shift();
      this.start(suspect.lane, suspect.batch);
      this.suspectRunning = this.runs.size > 0;
    }
  }

  /** Resolves once nothing runs under the leases, aborting what is left after `graceMs`. */
  async vacate(leases: Lease[], graceMs: number): Promise<void> {
    const ending = new Set(leases);
    const affected = [...this.runs].filter(([{ batch }]) =>
      batch.some(({ group }) => ending.has(group.lease)),
    );
    const ended = Promise.all(affected.map(([, end]) => end));
    if (await settlesWithin(ended, graceMs)) return;
    const reason = new JobLostError('This instance has given up the job; its next owner runs it');
    for (const [{ attempt }] of affected) attempt.abort(reason);
    await settlesWithin(ended, STORE_OUTCOME_MS);
  }

  private isolating(): boolean {
    return this.suspectRunning || this.suspects.length > 0;
  }

  private start(lane: Lane, candidates: Batch): void {
    const batch = candidates.filter(({ group }) => {
      if (this.hooks.mayRun(group)) return true;
      // Marked, so that it is read again even if its lease is good once more.
      group.stale = true;
      this.hooks.place(group);
      return false;
    });
    if (batch.length === 0) return this.hooks.wake();

    lane.limiter?.spend(batch.reduce((sum, slice) => sum + slice.jobs.length, 0));
    lane.running++;
    let holdsSlot = true;
    const freeSlot = (): void => {
      if (holdsSlot) lane.running--;
      holdsSlot = false;
      this.hooks.wake();
    };
    const { handler } = lane;
    const run = { handler, batch, attempt: this.runner.newAttempt(handler), freeSlot };
    this.runs.set(run, this.settle(lane, run));
  }

  private async settle(lane: Lane, run: Run): Promise<void> {
    let splits: Batch[] | undefined;
    try {
      splits = await this.runner.run(run);
    } catch (error) {
      // No outcome was stored, so no attempt was used. The rows say what is left to do.
      for (const { group } of run.batch) group.stale = true;
      this.hooks.onDatabaseError(error);
    }
    this.runs.delete(run);
    this.suspectRunning = false;
    run.freeSlot();
    if (splits) lane.queueSplits(splits);
    else for (const { group } of run.batch) this.hooks.place(group);
  }

  private throttle(lane: Lane): void {
    if (this.throttled.has(lane)) return;
    this.throttled.add(lane);
    setTimeout(() => {
      this.throttled.delete(lane);
      this.hooks.wake();
    }, lane.limiter?.millisUntilNext()).unref();
  }
}
