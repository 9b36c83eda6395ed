import type { Assigner } from '../client/index.js';
import { assignPartitions } from './assign-partitions.js';

export interface Identity {
  instanceId: string;
  /** Counts the instance's consumers: after a crash, the old member may linger beside the new. */
  incarnation: number;
  /** Which service reads which topic. */
  service: string;
  topic: string;
}

/** Its name and `userData` are shared with instances of other releases, so they must not change. */
export function rendezvousAssigner(identity: Identity): Assigner {
  return {
    name: 'waybill-rendezvous',
    userData: Buffer.from(JSON.stringify(identity)),
    assign: (members, partitions) => {
      const newest = newestMembers(members);
      const byInstance = assignPartitions([...newest.keys()], partitions);
      return new Map([...newest].map(([id, member]) => [member, byInstance.get(id) ?? []]));
    },
  };
}

/** The instance that a member's `userData` names. */
export function instanceOf(userData: Buffer): string {
  return identityIn(userData).instanceId;
}

/** The services among these members that read `topic`, of which only the first is given partitions. */
export function readersOf(members: Map<string, Buffer>, topic: string): string[] {
  const readers = [...members.values()].map(identityIn).filter((it) => it.topic === topic);
  return readers.map(({ service }) => service).toSorted();
}

function identityIn(userData: Buffer): Identity {
  return JSON.parse(String(userData)) as Identity;
}

/** Member ids, by instance. Of two services that join at once, one gets all, and the other leaves. */
function newestMembers(members: Map<string, Buffer>): Map<string, string> {
  const identified = [...members].map(([memberId, userData]) => {
    return { memberId, ...identityIn(userData) };
  });
  const [first] = identified.map(({ service }) => service).toSorted();
  const oldestFirst = identified
    .filter(({ service }) => service === first)
    .toSorted((a, b) => a.incarnation - b.incarnation);
  return new Map(oldestFirst.map(({ instanceId, memberId }) => [instanceId, memberId]));
}
