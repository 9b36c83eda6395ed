import { groupId, NO_TENANT, type Hint, type Job } from '../job.js';
import type { LeaseKeeper } from '../leases/lease-keeper.js';
import type { Floors } from './floors.js';
import type { Group, Slice } from './group.js';
import type { Lane } from './lane.js';
import type { Lanes } from './lanes.js';

interface Held extends Group {
  /** The lane that it counts against. */
  lane: Lane;
  tenant: string;
  jobs: Job[];
  more: boolean;
  /** That of the hints behind `more`. */
  patienceMs: number;
  /** Whether `jobs` may hold one that the table does not. */
  stale: boolean;
  alone: boolean;
}

/**
 * The bounded set of groups that are in memory, which nothing else changes. A group is in one place
 * at a time: being read, queued in a lane, or having its turn. That is what makes its jobs run one
 * at a time. Whenever there is doubt it is dropped and read again: the table has the last word.
 * A group that is retrying or blocked is only in the table, and gets a hint when its wait is over.
 */
export class Groups {
  private readonly held = new Map<string, Held>();
  /** The groups that have work, and whose job still runs at their origin's earlier owner. */
  private readonly parked = new Map<string, Hint>();

  constructor(
    private readonly lanes: Lanes,
    private readonly leases: Pick<LeaseKeeper, 'get' | 'isTaken'>,
    /** Called when there may be something to read or to run. */
    private readonly onChange: () => void,
  ) {}

  /** Tells whether the group is this instance's. With `changed`, what was read of it is stale. */
  hint(hint: Hint, { changed = false, insist = false } = {}): boolean {
    if (!this.leases.get(hint.origin)) return false;
    const id = groupId(hint);
    const group = this.held.get(id);
    if (group) {
      noteMore(group, hint.patienceMs);
      group.stale ||= changed;
    } else {
      this.lanes.of(hint.type).want(id, hint, insist);
      this.onChange();
    }
    return true;
  }

  /** Takes groups that `lane` wants into memory, to be read. */
  admit(lane: Lane, wanted: Map<string, Hint>, floors: Floors): Group[] {
    const admitted: Group[] = [];
    for (const [id, hint] of wanted) {
      const { origin, queue, group: key, tenant } = hint;
      const known = this.held.get(id);
      const lease = this.leases.get(origin);
      if (known) noteMore(known);
      if (known || !lease) continue;
      if (this.leases.isTaken(id)) {
        this.parked.set(id, hint);
        continue;
      }
      const group: Held = {
        id,
        origin,
        queue,
        group: key,
        lease,
        epoch: lease.epoch,
        floor: floors.of(id),
        lane,
        tenant: tenant ?? NO_TENANT,
        jobs: [],
        more: false,
        patienceMs: 0,
        stale: false,
        alone: false,
      };
      this.held.set(id, group);
      lane.enter(group);
      admitted.push(group);
    }
    for (const group of lane.takeSurplus()) this.drop(group);
    return admitted;
  }

  /** Hints the groups that are no longer taken. */
  unpark(): void {
    for (const [id, hint] of this.parked) {
      if (this.leases.isTaken(id)) continue;
      this.parked.delete(id);
      this.hint(hint);
    }
  }

  /** Queues a group with the jobs that were read. `more` says that the read stopped short. */
  fill(group: Group, jobs: Job[], more: boolean): void {
    const held = group as Held;
    held.jobs = jobs;
    if (more) noteMore(held);
    this.place(held);
  }

  mayRun(group: Group): boolean {
    return !(group as Held).stale && this.leases.get(group.origin) === group.lease;
  }

  /** Ends a turn whose jobs are finished. */
  advance({ group, jobs }: Slice): void {
    const held = group as Held;
    // Under `keep: 'latest'`, the job that ran may have replaced those that were read.
    if (held.jobs[0]?.seq !== jobs[0]?.seq) held.stale = true;
    else if (jobs.length === 1) held.jobs.shift();
    else held.jobs.splice(0, jobs.length);
    this.place(held);
  }

  /** Ends a turn, or a read, after which only the table can say what is left to do. */
  drop(group: Group): void {
    (group as Held).stale = true;
    this.place(group as Held);
  }

  /** Keeps a group out of other groups' batches for as long as it stays in memory. */
  keepApart(group: Group): void {
    (group as Held).alone = true;
  }

  /** Queues a group for its next turn, or forgets it and, if it may have more, hints it anew. */
  private place(group: Held): void {
    const head = group.jobs[0];
    const from = group.lane;
    const to = head && head.type !== from.handler.type ? this.lanes.of(head.type) : from;
    const valid = this.mayRun(group);
    from.leave(group);
    if (head) group.tenant = head.tenant ?? NO_TENANT;
    if (head && valid && (to === from || to.takesGroups)) {
      group.lane = to;
      to.enter(group);
      to.queue(group);
    } else {
      this.held.delete(group.id);
      const { origin, queue, tenant } = group;
      const hint = { origin, queue, group: group.group, type: to.handler.type, tenant };
      if (head || !valid) this.hint(hint);
      else if (group.more) this.hint({ ...hint, patienceMs: group.patienceMs });
    }
    this.onChange();
  }
}

function noteMore(group: Held, patienceMs = 0): void {
  group.patienceMs = group.more ? Math.min(group.patienceMs, patienceMs) : patienceMs;
  group.more = true;
}
