import { faultOf } from '../../database/faults.js';
import { backoffDelay } from '../../util/backoff.js';
import { Batcher } from '../../util/batcher.js';
import { settlesWithin } from '../../util/promises.js';
import { JobLostError } from '../errors.js';
import type { Lease } from '../leases/lease-keeper.js';
import { isSuspect } from './crash-guard.js';
import { jobsOf, type Batch, type Group } from './group.js';
import type { Lane } from './lane.js';
import type { Remainder, Run, Runner } from './runner.js';

/** How long a handover waits for outcomes to be stored. The fence makes it safe to go on. */
const STORE_OUTCOME_MS = 1000;
/** Enough runs to be worth a commit of their own. */
const FULL_FINISH = 250;
const AFTER_OUTAGE = { initialMs: 250, maxMs: 2000 };
const AFTER_BUG_MS = 5000;

interface Running extends Run {
  ended: Promise<void> | undefined;
}

export interface DispatchHooks {
  mayRun(group: Group): boolean;
  /** Takes back a group that is no longer queued or running. */
  place(group: Group): void;
  wake(): void;
  /** The library itself failed, with these groups in hand. */
  onError(error: unknown, groups: Group[]): void;
}

/** Decides which batches start now: by free slots, by rate limit, and a suspect only alone. */
export class Dispatcher {
  // Not a Set: one that turns over this fast keeps deleted entries alive into V8's old generation.
  private readonly runs: Running[] = [];
  /** While there are any, nothing else starts. The first runs once all else has ended. */
  private readonly suspects: { lane: Lane; batch: Batch }[] = [];
  private readonly throttled = new Set<Lane>();
  private readonly finisher = new Batcher<Batch, void>((all) => this.finish(all), FULL_FINISH);
  /** How many runs are with the finisher. */
  private finishing = 0;
  private suspectRunning = false;

  constructor(
    private readonly runner: Runner,
    private readonly hooks: DispatchHooks,
  ) {}

  dispatch(lane: Lane): void {
    this.suspectRunning &&= this.busy();
    const { concurrency } = lane.handler.policy;
    while (lane.hasWork && !lane.resting && lane.running < concurrency && !this.isolating()) {
      const allowed = lane.limiter?.available(performance.now()) ?? Infinity;
      if (allowed < 1) return this.throttle(lane);
      const batch = lane.takeBatch(allowed);
      const head = batch[0]?.jobs[0];
      if (head && isSuspect(head)) this.suspects.push({ lane, batch });
      else this.start(lane, batch);
    }
    while (this.suspects[0] && !this.busy()) {
      const suspect = this.suspects[0];
      this.suspects.shift();
      this.start(suspect.lane, suspect.batch);
      this.suspectRunning = this.busy();
    }
  }

  /** Resolves once nothing runs under the leases, aborting what is left after `graceMs`. */
  async vacate(leases: Lease[], graceMs: number): Promise<void> {
    const ending = new Set(leases);
    const affected = this.runs.filter(({ batch }) =>
      batch.some(({ group }) => ending.has(group.lease)),
    );
    const ended = Promise.all(affected.flatMap((run) => run.ended ?? [])).then(() =>
      this.finisher.written(),
    );
    if (await settlesWithin(ended, graceMs)) return;
    const reason = new JobLostError('This instance has given up the job; its next owner runs it');
    for (const { attempt } of affected) attempt.abort(reason);
    await settlesWithin(ended, STORE_OUTCOME_MS);
  }

  /** Until a job's end is stored, a crash would count against it as if it were still running. */
  private busy(): boolean {
    return this.runs.length > 0 || this.finishing > 0;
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

    lane.limiter?.spend(jobsOf(batch).length);
    lane.running++;
    const { handler } = lane;
    const attempt = this.runner.newAttempt(handler);
    const run: Running = { handler, batch, attempt, ended: undefined };
    this.runs.push(run);
    run.ended = this.runner.run(run).then(
      (remainder) => this.end(lane, run, remainder),
      (error: unknown) => this.end(lane, run, { error }),
    );
  }

  private end(lane: Lane, run: Running, remainder: Remainder | { error: unknown }): void {
    this.runs.splice(this.runs.indexOf(run), 1);
    lane.running--;
    // The slot is free at once. The group's next job waits for the commit.
    if (remainder === 'handled') this.finishSoon(run.batch);
    else if (typeof remainder === 'string') this.giveBack(run.batch);
    else if ('error' in remainder) this.forget(run.batch, remainder.error);
    else this.tryAgain(lane, run.batch, remainder);
    if (remainder === 'outage') this.rest(lane);
    else if (!lane.resting) lane.rests = 0;
    this.hooks.wake();
  }

  /** The groups of `batch` that are in none of `parts` have finished their turn. */
  private tryAgain(lane: Lane, batch: Batch, parts: Batch[]): void {
    lane.queueSplits(parts);
    const queued = new Set(parts.flat().map(({ group }) => group));
    this.giveBack(batch.filter(({ group }) => !queued.has(group)));
  }

  private finishSoon(batch: Batch): void {
    this.finishing++;
    void this.finisher.add(batch);
  }

  private async finish(batches: Batch[]): Promise<void> {
    const batch = batches.flat();
    await this.runner.finish(batch).then(
      () => this.giveBack(batch),
      (error: unknown) => this.forget(batch, error),
    );
    this.finishing -= batches.length;
    this.hooks.wake();
  }

  private giveBack(batch: Batch): void {
    for (const { group } of batch) this.hooks.place(group);
  }

  /** No outcome was stored, so no attempt was used. The rows say what is left to do. */
  private forget(batch: Batch, error: unknown): void {
    const groups = batch.map(({ group }) => group);
    for (const group of groups) group.stale = true;
    this.hooks.onError(error, groups);
    if (faultOf(error)) return this.giveBack(batch);
    // A bug would strike the same groups again at once. The others need not wait for them.
    setTimeout(() => this.giveBack(batch), AFTER_BUG_MS).unref();
  }

  /** Without it, a backlog would be run against the outage as fast as its jobs can fail. */
  private rest(lane: Lane): void {
    if (lane.resting) return;
    lane.resting = true;
    const restMs = backoffDelay(AFTER_OUTAGE, ++lane.rests);
    setTimeout(() => {
      lane.resting = false;
      this.hooks.wake();
    }, restMs).unref();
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
