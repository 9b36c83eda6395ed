import kafkajs, { type GroupMember, type PartitionAssigner } from 'kafkajs';
import { assignPartitions } from './assign-partitions.js';

const NAME = 'waybill-rendezvous';
const VERSION = 0;
const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol;

export interface Identity {
  instanceId: string;
  /** Counts the instance's consumers: after a crash, the old member lingers beside the new. */
  incarnation: number;
}

export function rendezvousAssigner(identity: Identity): PartitionAssigner {
  const userData = Buffer.from(JSON.stringify(identity));
  return ({ cluster }) => ({
    name: NAME,
    version: VERSION,
    protocol: ({ topics }) => ({
      name: NAME,
      metadata: MemberMetadata.encode({ version: VERSION, topics, userData }),
    }),
    assign: ({ members, topics: [topic = ''] }) => {
      const newest = newestMembers(members);
      const partitions = cluster.findTopicPartitionMetadata(topic).length;
      const byInstance = assignPartitions([...newest.keys()], partitions);
      const byMember = new Map([...newest].map(([id, member]) => [member, byInstance.get(id)]));
      return Promise.resolve(
        members.map(({ memberId }) => ({
          memberId,
          memberAssignment: MemberAssignment.encode({
            version: VERSION,
            assignment: { [topic]: byMember.get(memberId) ?? [] },
            userData: Buffer.alloc(0),
          }),
        })),
      );
    },
  });
}

/** Member ids, by instance. */
function newestMembers(members: GroupMember[]): Map<string, string> {
  const identified = members.map(({ memberId, memberMetadata }) => {
    const identity = JSON.parse(
      String(MemberMetadata.decode(memberMetadata)?.userData),
    ) as Identity;
    return { memberId, ...identity };
  });
  const oldestFirst = identified.toSorted((a, b) => a.incarnation - b.incarnation);
  return new Map(oldestFirst.map(({ instanceId, memberId }) => [instanceId, memberId]));
}
