import kafkajs from 'kafkajs';
import type { Coordinator } from './coordinator.js';
import { typeOf } from './requests.js';

const { MemberMetadata } = kafkajs.AssignerProtocol;

/** Each member's `userData` by its id, or undefined unless the group is stable and uses `protocol`. */
export async function describeMembers(
  coordinator: Coordinator,
  groupId: string,
  protocol: string,
): Promise<Map<string, Buffer> | undefined> {
  const { groups } = await coordinator.ask((it) => it.describeGroups({ groupIds: [groupId] }), {
    retries: 0,
  });
  const group = groups.find((it) => it.state === 'Stable' && it.protocol === protocol);
  const members = group?.members.map(({ memberId, memberMetadata }) => {
    return [memberId, MemberMetadata.decode(memberMetadata)?.userData as Buffer] as const;
  });
  return members && new Map(members);
}

/**
 * Leaves the group on behalf of other members, which takes no more than Read on it. Tells whether
 * they are all gone now.
 */
export async function removeMembers(
  coordinator: Coordinator,
  groupId: string,
  memberIds: string[],
): Promise<boolean> {
  const leave = (memberId: string): Promise<boolean> =>
    coordinator
      .ask((it) => it.leaveGroup({ groupId, memberId }), { retries: 1 })
      .then(
        () => true,
        (error: unknown) => typeOf(error) === 'UNKNOWN_MEMBER_ID',
      );
  return (await Promise.all(memberIds.map(leave))).every(Boolean);
}
