import { AsyncResource } from 'node:async_hooks';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Handlers } from '../handlers.js';
import type { Job } from '../job.js';
import type { Vacating } from '../leases/handovers.js';
import type { Lease, LeaseKeeper } from '../leases/lease-keeper.js';
import { Limits, type Dispatcher } from '../limits/limits.js';
import { readGroups } from '../sql/read-groups.js';
import { Applier } from './applier.js';
import type { Connections } from './connections.js';
import { CrashGuard, holdsSuspect } from './crash-guard.js';
import { Floors } from './floors.js';
import { jobsOf, type Batch, type Group, type Slice } from './group.js';
import { Groups } from './groups.js';
import type { Lane } from './lane.js';
import { Lanes } from './lanes.js';
import type { Outcome } from './outcome.js';
import type { Reporter } from './reporter.js';
import { Runner, type Run } from './runner.js';
import { stallOf } from './stalls.js';
import { StartBudget } from './start-budget.js';
import { vacate, type Running } from './vacate.js';
import type { LoopStalls } from '../../execution/loop-stalls.js';

export interface Surroundings {
  pool: StatementPool;
  connections: Connections;
  handlers: Handlers;
  leases: Pick<LeaseKeeper, 'get' | 'isTaken'>;
  reporter: Reporter;
  stalls: LoopStalls;
  /** Called when a job has begun to wait for so long. */
  onBackoff: (delayMs: number) => void;
  /** Called when a lane has turned a hint away, or has made room for more. */
  onRoom: () => void;
}

/**
 * Moves groups one way: read, dispatch, run, outcome, apply. The `Runner` turns a batch into
 * outcomes, and the `Applier` hands the groups back to `Groups`, which queues or forgets them.
 */
export class Scheduler {
  readonly lanes: Lanes;
  readonly groups: Groups;

  private readonly runner: Runner;
  private readonly applier: Applier;
  private readonly limits: Limits<Lane>;
  private floors: Floors;
  private readonly reading = new Set<Lane>();
  // Not a Set: one that turns over this fast keeps deleted entries alive into V8's old generation.
  private readonly running: Running[] = [];
  /** While a suspect waits for its turn or has it, nothing else starts. */
  private isolating = false;
  private readonly budget = new StartBudget(() => this.wake());
  private lastLane = 0;
  private pumpQueued = false;
  private alarm: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly around: Surroundings) {
    const { pool, connections, handlers, leases, reporter, onBackoff, onRoom } = around;
    const guard = new CrashGuard(pool);
    this.lanes = new Lanes(handlers, onRoom);
    this.limits = new Limits(pool, () => this.wake());
    this.floors = new Floors(pool);
    this.groups = new Groups(this.lanes, leases, () => this.wake());
    this.runner = new Runner(pool, connections, guard, reporter, handlers, around.stalls);
    this.applier = new Applier(pool, this.groups, guard, reporter, onBackoff);
  }

  /** From now on no job of these types starts. */
  pause(types: ReadonlySet<string>): void {
    this.lanes.pause(types);
    this.wake();
  }

  /** After a failover or a restore, Postgres may give out a `seq` again. */
  forgetFloors(): void {
    this.floors = new Floors(this.around.pool);
  }

  /** Says which types have work that does not start, and what it waits for. */
  problem(): string | undefined {
    const stalls = this.lanes.all.flatMap(
      (lane) => stallOf(lane, this.limits.permitsOf(lane)?.problem) ?? [],
    );
    return stalls.join('; ') || undefined;
  }

  /** Call it once nothing runs. */
  stop(): Promise<void> {
    return this.limits.stop();
  }

  runningTypes(): string[] {
    return this.running.map(({ run }) => run.handler.type);
  }

  vacate(leases: Lease[], graceMs: number): Vacating {
    return vacate(leases, this.running, graceMs, (runs) => this.applied(runs));
  }

  private wake(): void {
    if (this.pumpQueued) return;
    this.pumpQueued = true;
    // After the promise jobs that are queued, so that what settles together is batched together.
    process.nextTick(this.pump);
  }

  private wakeIn(millis: number): void {
    if (millis === Infinity) return;
    const at = performance.now() + millis;
    if (this.alarm && this.alarm.at <= at) return;
    clearTimeout(this.alarm?.timer);
    const ring = (): void => {
      this.alarm = undefined;
      this.wake();
    };
    this.alarm = { at, timer: setTimeout(ring, Math.ceil(millis)).unref() };
  }

  // Bound here, so that work does not inherit the log context and trace of whoever woke it.
  private readonly pump = AsyncResource.bind(() => {
    this.pumpQueued = false;
    for (const lane of this.lanes.all) if (this.lanes.isPaused(lane)) this.letGo(lane);
    this.startInTurn();
    this.limits.dispatch(this.dispatcher);
    for (const lane of this.lanes.all) {
      if (lane.hasWork) lane.stalledSince ??= performance.now();
      const wait = this.reading.has(lane) ? Infinity : lane.millisUntilRead();
      if (wait === 0) void this.read(lane);
      else this.wakeIn(wait);
    }
  });

  /** Goes round the types that have no limit, until none is ready or the event loop must turn. */
  private startInTurn(): void {
    const { all } = this.lanes;
    for (let passed = 0; passed < all.length && !this.budget.isSpent; passed++) {
      const lane = all[(this.lastLane = (this.lastLane + 1) % all.length)] as Lane;
      if (!this.isReady(lane) || this.limits.permitsOf(lane)) continue;
      this.budget.spend();
      this.startNext(lane);
      passed = -1;
    }
  }

  private async read(lane: Lane): Promise<void> {
    const { pool, handlers, onRoom } = this.around;
    const { floors } = this;
    const { settled } = floors;
    const groups = this.groups.admit(lane, lane.takeWanted(), floors);
    onRoom();
    if (groups.length === 0) return this.wake();
    const depth = lane.depthAmong(this.lanes.all);
    this.reading.add(lane);
    const fill = (read: Job[][]): void =>
      read.forEach((jobs, at) => {
        const group = groups[at] as Group;
        if (at === 0 && jobs[0]) lane.weigh(jobs[0]);
        floors.note(group.id, jobs, settled);
        this.groups.fill(group, jobs, jobs.length === depth);
      });
    const reading = {
      depth,
      type: lane.handler.type,
      renamed: handlers.renamed,
      paused: this.lanes.paused,
    };
    await readGroups(pool, groups, reading).then(fill, (error: unknown) => {
      this.forgetFloors();
      this.applier.giveUp(lane, groups, error);
    });
    this.reading.delete(lane);
    this.wake();
  }

  private readonly dispatcher: Dispatcher<Lane> = {
    isReady: (lane) => this.isReady(lane),
    start: (lane, allowed) => this.startNext(lane, allowed),
  };

  /** Only the table holds a paused type's groups, so that a change to one of them is seen. */
  private letGo(lane: Lane): void {
    while (lane.hasWork) for (const { group } of lane.takeBatch()) this.groups.drop(group);
  }

  private isReady(lane: Lane): boolean {
    if (this.isolating) return false;
    const wait = lane.millisUntilRun();
    if (wait > 0) this.wakeIn(wait);
    return wait === 0;
  }

  private startNext(lane: Lane, allowed?: number): void {
    const batch = this.runnable(lane.takeBatch(allowed));
    if (batch.length === 0) return;
    const onCall = this.limits.permitsOf(lane)?.spend(jobsOf(batch).length);
    if (holdsSuspect(batch)) void this.startAlone(lane, batch, onCall);
    else this.start(lane, batch, onCall);
  }

  /** Until a job's end is stored, a crash would count against it as if it were still running. */
  private async startAlone(lane: Lane, batch: Batch, onCall: Run['onCall']): Promise<void> {
    this.isolating = true;
    await this.applied(this.running);
    if (this.runnable(batch).length > 0) this.start(lane, batch, onCall);
    else onCall?.();
    await this.applied(this.running);
    this.isolating = false;
    this.wake();
  }

  private runnable(candidates: Batch): Batch {
    return candidates.filter(({ group }) => {
      if (this.groups.mayRun(group)) return true;
      this.groups.drop(group);
      return false;
    });
  }

  private start(lane: Lane, batch: Batch, onCall: Run['onCall']): void {
    lane.takeSlot();
    // A long job makes way for a suspect. One that is the suspect does so once it has cleared itself.
    const isSuspect = holdsSuspect(batch);
    const mayGoOn = (): boolean =>
      (!this.isolating || (isSuspect && !run.attempt.isHarmless)) &&
      !this.lanes.isPaused(lane) &&
      this.groups.mayRun((batch[0] as Slice).group);
    const run: Run = this.runner.newRun(lane.handler, batch, onCall, mayGoOn);
    const ended = this.runner.run(run).then(
      (outcomes) => this.end(lane, running, outcomes),
      (error: unknown) => this.end(lane, running, [{ kind: 'broken', batch, error }]),
    );
    const running: Running = { run, ended };
    this.running.push(running);
  }

  /** The slot is free at once. A group's next job waits until the outcome is stored. */
  private end(lane: Lane, running: Running, outcomes: Outcome[]): void {
    const at = this.running.indexOf(running);
    this.running[at] = this.running.at(-1) as Running;
    this.running.pop();
    lane.freeSlot();
    running.run.onCall?.();
    for (const outcome of outcomes) this.applier.apply(lane, outcome);
    this.wake();
  }

  private async applied(runs: Running[]): Promise<void> {
    await Promise.all(runs.map(({ ended }) => ended));
    await this.applier.applied();
  }
}
