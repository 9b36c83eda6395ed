import { expect, test } from 'vitest';
import { rendezvousAssigner } from './assigner.js';

test('a crashed member that lingers beside its replacement gets nothing', () => {
  const assigner = (instanceId, incarnation) =>
    rendezvousAssigner({ instanceId, incarnation, service: 'orders', topic: 'paid' });
  const members = new Map([
    ['a2', assigner('a', 2).userData],
    ['a1', assigner('a', 1).userData],
    ['b1', assigner('b', 1).userData],
  ]);

  const shares = assigner('b', 1).assign(members, 10);

  const loads = [...shares].map(([memberId, partitions]) => [memberId, partitions.length]);
  expect(Object.fromEntries(loads)).toEqual({ a2: 5, b1: 5 });
});
