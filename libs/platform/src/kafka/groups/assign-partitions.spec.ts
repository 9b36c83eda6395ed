import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignPartitions } from './assign-partitions.js';

const instances = (minLength, maxLength) => fc.uniqueArray(fc.uuid(), { minLength, maxLength });
const partitions = fc.integer({ min: 1, max: 120 });
const seeded = { seed: 1, numRuns: 60 };

const owners = (assignment: Map<string, number[]>) =>
  new Map(
    [...assignment].flatMap(([id, owned]) => owned.map((partition) => [partition, id] as const)),
  );

test('every partition has one owner, and loads differ by at most one', () => {
  const property = fc.property(instances(1, 12), partitions, (ids, count) => {
    const lists = [...assignPartitions(ids, count).values()];
    expect(lists.flat().toSorted((a, b) => a - b)).toEqual([...Array(count).keys()]);
    const loads = lists.map((list) => list.length);
    expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
  });
  fc.assert(property, seeded);
});

test('groups agree, in whatever order their members joined', () => {
  const shuffled = instances(2, 8).chain((ids) =>
    fc.tuple(fc.constant(ids), fc.shuffledSubarray(ids, { minLength: ids.length })),
  );
  const property = fc.property(shuffled, ([one, other]) => {
    expect(owners(assignPartitions(one, 100))).toEqual(owners(assignPartitions(other, 100)));
  });
  fc.assert(property, seeded);
});

test('going from 3 to 4 instances moves at most 30 of 100 partitions on average', () => {
  const moved = fc.sample(instances(4, 4), { seed: 1, numRuns: 200 }).map((ids) => {
    const before = owners(assignPartitions(ids.slice(1), 100));
    return [...owners(assignPartitions(ids, 100))].filter(([at, id]) => before.get(at) !== id)
      .length;
  });
  expect(moved.reduce((sum, count) => sum + count) / moved.length).toBeLessThanOrEqual(30);
});
