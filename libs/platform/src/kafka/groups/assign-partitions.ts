import { hash } from 'node:crypto';

/**
 * Rendezvous hashing, capped so that loads differ by at most one. The answer depends only on who
 * the instances are, so separate groups agree, and few partitions move when one comes or goes.
 */
export function assignPartitions(instances: string[], partitions: number): Map<string, number[]> {
  const assignment = new Map(instances.map((instance): [string, number[]] => [instance, []]));
  const pairs = [...assignment].flatMap(([instance, owned]) =>
    Array.from({ length: partitions }, (_, partition) => ({
      owned,
      partition,
      rank: hash('sha256', `${instance} ${partition}`),
    })),
  );
  const share = Math.floor(partitions / assignment.size);
  let spare = partitions % assignment.size;
  const taken = new Set<number>();

  for (const { owned, partition } of pairs.toSorted((a, b) => (a.rank < b.rank ? -1 : 1))) {
    if (taken.has(partition) || owned.length > share) continue;
    if (owned.length === share && spare-- <= 0) continue;
    taken.add(partition);
    owned.push(partition);
  }
  return assignment;
}
