import type { Admin, TopicState } from '../client/index.js';
import type { Start, StartAfterGroup, StartInTopic } from './start.js';

/** By partition, the first offset to read. One that is left out is read from its oldest message. */
export type Offsets = ReadonlyMap<number, number>;

/** The offsets that `from` means right now. It rejects, with the reason, while that cannot be told. */
export function findOffsets(admin: Admin, topic: TopicState, from: Start): Promise<Offsets> {
  return typeof from === 'object' && 'group' in from
    ? afterGroup(admin, topic, from)
    : inTopic(admin, topic, from);
}

/** Only of the partitions in which the group has committed. */
export async function committedBy(
  admin: Admin,
  group: string,
  topic: TopicState,
): Promise<Offsets> {
  return new Map([...(await admin.committed(group, topic))].filter(([, offset]) => offset >= 0));
}

async function afterGroup(
  admin: Admin,
  topic: TopicState,
  { group, otherwise }: StartAfterGroup,
): Promise<Offsets> {
  // Its offsets are final only when nobody is left to move them.
  if (await admin.isConsuming(group, topic.name)) {
    throw new Error(`Waiting for the group "${group}" to stop reading "${topic.name}"`);
  }
  const committed = await committedBy(admin, group, topic);
  if (committed.size === 0 && !otherwise) {
    throw new Error(
      `The group "${group}" has no offsets in "${topic.name}". Correct its name, or say where to start "otherwise"`,
    );
  }
  return new Map([...(await inTopic(admin, topic, otherwise ?? 'earliest')), ...committed]);
}

async function inTopic(admin: Admin, topic: TopicState, from: StartInTopic): Promise<Offsets> {
  if (from === 'earliest') return new Map();
  if (from !== 'latest' && from.getTime() > Date.now()) {
    throw new Error(`Waiting until ${from.toISOString()} to start`);
  }
  // The ends come first, so that a message sent between the two questions lies after them.
  const ends = await admin.offsets(topic, 'end');
  const firsts = from === 'latest' ? ends : await admin.offsets(topic, from.getTime());
  return new Map(
    topic.partitions.map(({ partition }) => {
      const [first, end] = [firsts.get(partition), ends.get(partition)];
      if (first === undefined || end === undefined) {
        throw new Error(`Waiting for a leader of partition ${partition} of "${topic.name}"`);
      }
      // -1 says that no message is as late as that.
      return [partition, first === -1 ? end : first];
    }),
  );
}
