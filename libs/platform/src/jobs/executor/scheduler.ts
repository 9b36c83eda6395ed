import { Logger } from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import { faultOf } from '../../database/faults.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { describeError } from '../../util/errors.js';
import type { Handlers } from '../handlers.js';
import { groupId, ORIGINS, type Hint } from '../job.js';
import type { Lease, LeaseKeeper } from '../leases/lease-keeper.js';
import { readGroups } from '../sql/read-groups.js';
import { Dispatcher } from './dispatcher.js';
import type { Group } from './group.js';
import { Lane } from './lane.js';
import type { Runner } from './runner.js';

const AFTER_DATABASE_ERROR_MS = 500;

/**
 * Keeps a bounded set of groups in memory and moves each through the same cycle: hinted, read,
 * queued in the lane of its head's type, run, and then queued again or forgotten. A group is in
 * that cycle only once, which is what makes its jobs run one at a time.
 */
export class Scheduler {
  /** Called when a lane that has turned hints away has room again. */
  onRoom: () => void = () => undefined;

  private readonly logger = new Logger(Scheduler.name);
  private readonly groups = new Map<string, Group>();
  private readonly lanes = new Map<string, Lane>();
  private readonly dispatcher: Dispatcher;
  private pumpQueued = false;
  private paused = false;

  constructor(
    private readonly pool: StatementPool,
    private readonly handlers: Handlers,
    private readonly leases: Pick<LeaseKeeper, 'get' | 'origins'>,
    runner: Runner,
  ) {
    this.dispatcher = new Dispatcher(runner, {
      mayRun: (group) => this.mayRun(group),
      place: (group) => this.place(group),
      wake: () => this.wake(),
      onError: (error, groups) => this.report(error, groups),
    });
  }

  /** Tells whether the group is this instance's. */
  hint(hint: Hint, { changed = false, insist = false } = {}): boolean {
    if (!this.leases.get(hint.origin)) return false;
    const id = groupId(hint);
    const group = this.groups.get(id);
    if (group) {
      group.more = true;
      group.stale ||= changed;
    } else {
      // Copied, because a hint may be a whole job, whose payload must not stay in memory.
      const { origin, queue, type } = hint;
      this.lane(type).want(id, { origin, queue, group: hint.group, type }, insist);
      this.wake();
    }
    return true;
  }

  lane(name: string): Lane {
    const type = this.handlers.renamed.get(name) ?? name;
    let lane = this.lanes.get(type);
    if (!lane) {
      lane = new Lane(this.handlers.get(type), () => this.leases.origins().length / ORIGINS);
      this.lanes.set(type, lane);
    }
    return lane;
  }

  overflowedLanes(): Lane[] {
    return [...this.lanes.values()].filter((lane) => lane.overflowed);
  }

  vacate(leases: Lease[], graceMs: number): Promise<void> {
    return this.dispatcher.vacate(leases, graceMs);
  }

  private wake(): void {
    if (this.pumpQueued) return;
    this.pumpQueued = true;
    // After the promise jobs that are queued, so that what settles together is batched together.
    process.nextTick(this.pump);
  }

  // Bound here, so that work does not inherit the log context and trace of whoever woke it.
  private readonly pump = AsyncResource.bind(() => {
    this.pumpQueued = false;
    if (this.paused) return;
    for (const lane of this.lanes.values()) {
      this.dispatcher.dispatch(lane);
      if (!lane.reading) this.startReading(lane);
    }
  });

  private startReading(lane: Lane): void {
    const wasFull = !lane.takesHints;
    const hints = lane.takeWanted();
    if (hints.length === 0) return;
    if (wasFull || lane.overflowed) this.onRoom();
    const groups = hints.flatMap((hint) => this.admit(hint) ?? []);
    lane.size += groups.length;
    if (groups.length > 0) void this.read(lane, groups);
    else this.wake();
  }

  private admit({ origin, queue, group: key, type }: Hint): Group | undefined {
    const id = groupId({ origin, queue, group: key });
    const known = this.groups.get(id);
    const lease = this.leases.get(origin);
    if (known) known.more = true;
    if (known || !lease) return undefined;
    const { epoch } = lease;
    const state = { jobs: [], more: false, stale: false, alone: false };
    const group: Group = { id, origin, queue, group: key, type, lease, epoch, ...state };
    this.groups.set(id, group);
    return group;
  }

  private async read(lane: Lane, groups: Group[]): Promise<void> {
    lane.reading = true;
    const { depth } = lane;
    try {
      const jobs = await readGroups(this.pool, groups, depth, this.handlers.renamed);
      groups.forEach((group, index) => {
        group.jobs = jobs[index] ?? [];
        group.more ||= group.jobs.length === depth;
      });
    } catch (error) {
      for (const group of groups) group.stale = true;
      this.report(error, groups);
      this.pause();
    }
    lane.reading = false;
    for (const group of groups) this.place(group);
    this.wake();
  }

  private mayRun(group: Group): boolean {
    return !group.stale && this.leases.get(group.origin) === group.lease;
  }

  /** Queues a group for its next turn, or forgets it and, if it may have more, hints it anew. */
  private place(group: Group): void {
    const head = group.jobs[0];
    const from = this.lane(group.type);
    const to = head && head.type !== group.type ? this.lane(head.type) : from;
    const valid = this.mayRun(group);
    from.size--;
    group.type = to.handler.type;
    if (head && valid && (to === from || to.takesGroups)) {
      to.size++;
      to.queue(group);
    } else {
      this.groups.delete(group.id);
      if (head || group.more || !valid) this.hint(group);
    }
  }

  private report(error: unknown, [first]: Group[]): void {
    // With no leases left the instance is stopping, or has already said that Postgres is gone.
    const matters = this.leases.origins().length > 0;
    if (faultOf(error)) {
      if (matters && !this.paused) this.logger.warn(`${describeError(error)}; retrying`);
      this.pause();
    } else if (matters) {
      const stack = error instanceof Error ? error.stack : describeError(error);
      const fields = { jobType: first?.type, group: first?.group };
      this.logger.error(`A bug in the job runner, and not an outage of Postgres: ${stack}`, fields);
    }
  }

  private pause(): void {
    if (this.paused) return;
    this.paused = true;
    setTimeout(() => {
      this.paused = false;
      this.wake();
    }, AFTER_DATABASE_ERROR_MS).unref();
  }
}
