import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { rendezvousAssigner } from './assigner.js';

test('a crashed member that lingers beside its replacement gets nothing', async () => {
  const cluster = { findTopicPartitionMetadata: () => Array.from({ length: 10 }) };
  const assigner = (instanceId, incarnation) =>
    rendezvousAssigner({ instanceId, incarnation })({ cluster } as never);
  const member = (instanceId, incarnation) => ({
    memberId: `${instanceId}${incarnation}`,
    memberMetadata: assigner(instanceId, incarnation).protocol({ topics: ['t'] }).metadata,
  });

  const members = [member('a', 2), member('a', 1), member('b', 1)];
  const result = await assigner('b', 1).assign({ members, topics: ['t'] });

  const loads = result.map(({ memberId, memberAssignment }) => [
    memberId,
    kafkajs.AssignerProtocol.MemberAssignment.decode(memberAssignment).assignment.t.length,
  ]);
  expect(Object.fromEntries(loads)).toEqual({ a1: 0, a2: 5, b1: 5 });
});
