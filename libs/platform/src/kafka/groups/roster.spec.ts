import { expect, test } from 'vitest';
import { rendezvousAssigner } from './assigner.js';
import { Roster } from './roster.js';

const members = (instances: Record<string, string>) =>
  new Map(
    Object.entries(instances).map(([member, instanceId]) => [
      member,
      rendezvousAssigner({ instanceId, incarnation: 1, service: 'orders', topic: 'paid' }).userData,
    ]),
  );

test('the members of an instance are put out once for each time that its leases run out', () => {
  const roster = new Roster();
  roster.noteLapsed(new Set(['a']));
  roster.noteMembers(members({ a1: 'a', a2: 'a', b1: 'b' }));
  expect(roster.takeLapsedMembers()).toEqual(['a1', 'a2']);

  // It has lost only Postgres, and joins again.
  roster.noteMembers(members({ a3: 'a', b1: 'b' }));
  roster.noteLapsed(new Set(['a']));
  expect(roster.takeLapsedMembers()).toEqual([]);

  roster.noteLapsed(new Set());
  roster.noteLapsed(new Set(['a']));
  expect(roster.takeLapsedMembers()).toEqual(['a3']);
});
