import type { Admin } from 'kafkajs';

/** The offsets of a partition from `start` up to, and without, `end`. */
export interface OffsetRange {
  partition: number;
  start: number;
  end: number;
}

export function countOffsets(ranges: OffsetRange[]): number {
  return ranges.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** What a group has yet to read of each partition. */
export async function unreadRanges(
  admin: Admin,
  groupId: string,
  topic: string,
): Promise<OffsetRange[]> {
  // Not with `resolveOffsets`, which writes them.
  const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
  const next = byPartition(committed?.partitions ?? []);
  return (await admin.fetchTopicOffsets(topic)).map(({ partition, low, high }) => {
    // A partition with no commit has -1, and retention may have passed an old one.
    const start = Math.max(next.get(partition) ?? -1, Number(low));
    return { partition, start, end: Math.max(start, Number(high)) };
  });
}

/** What a group has already read of the messages stamped from `from` until just before `to`. */
export async function readRanges(
  admin: Admin,
  groupId: string,
  topic: string,
  { from, to }: { from: number; to?: number },
): Promise<OffsetRange[]> {
  const unread = await unreadRanges(admin, groupId, topic);
  const starts = byPartition(await admin.fetchTopicOffsetsByTimestamp(topic, from));
  const ends = byPartition(
    to === undefined ? [] : await admin.fetchTopicOffsetsByTimestamp(topic, to),
  );
  return unread
    .map(({ partition, start: firstUnread }) => ({
      partition,
      start: starts.get(partition) ?? firstUnread,
      end: Math.min(firstUnread, ends.get(partition) ?? Infinity),
    }))
    .filter(({ start, end }) => start < end);
}

function byPartition(offsets: { partition: number; offset: string }[]): Map<number, number> {
  return new Map(offsets.map(({ partition, offset }) => [partition, Number(offset)]));
}
