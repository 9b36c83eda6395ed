import { instanceOf } from './assigner.js';

/**
 * Which instance each member of a group belongs to. It is noted while the group is stable, because
 * during a rebalance, when a dead member holds up all the others, the coordinator does not tell.
 */
export class Roster {
  private instances = new Map<string, string>();
  private lapsed: ReadonlySet<string> = new Set();
  private evicted = new Set<string>();

  /** Takes each member's `userData`, by member id. */
  noteMembers(members: Map<string, Buffer>): void {
    this.instances = new Map([...members].map(([id, userData]) => [id, instanceOf(userData)]));
  }

  noteLapsed(instances: ReadonlySet<string>): void {
    this.lapsed = instances;
    this.evicted = new Set([...this.evicted].filter((id) => instances.has(id)));
  }

  /**
   * The members of lapsed instances. Each lapse counts once: an instance that has lost only Postgres
   * joins again, and putting it out every time would keep the group rebalancing.
   */
  takeLapsedMembers(): string[] {
    const due = [...this.instances].filter(
      ([, id]) => this.lapsed.has(id) && !this.evicted.has(id),
    );
    for (const [, id] of due) this.evicted.add(id);
    return due.map(([memberId]) => memberId);
  }

  /** For members that could not be put out, so that they are taken again. */
  giveBack(memberIds: string[]): void {
    for (const [memberId, id] of this.instances) {
      if (memberIds.includes(memberId)) this.evicted.delete(id);
    }
  }
}
